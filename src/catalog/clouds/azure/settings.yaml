subscription_id: { type: string, common: true, help: The subscription to work in. }
tenant_id: { type: string, help: The Entra tenant of the subscription. }
environment:
  type: string
  help: Which Azure cloud to use.
  checks: [{ rule: provider-setting, values: [public, usgovernment, china], ignore_case: true }]
resource_provider_registrations:
  type: string
  help: Which resource providers to register at the start.
  checks: [{ values: [none, legacy, core, extended, all] }]
resource_providers_to_register: { type: list(string), help: Further resource providers to register. }
partner_id: { type: string, help: The partner to credit with the usage. }
disable_terraform_partner_id: { type: bool, help: Credit no partner. }
features: { type: block, help: "Always rendered, and empty: none of its switches concerns a node pool." }
