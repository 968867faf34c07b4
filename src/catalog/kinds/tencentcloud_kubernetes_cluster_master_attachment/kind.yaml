title: Tencent TKE master attachment
summary: An existing machine, reinstalled as a master of a self-managed TKE cluster.

spec:
  edit: replace
  checks:
    - rule: tke-login-both
    - rule: tke-master-config
      at_least_one_of: [master_config]
      hint: Without it the provider attaches nothing. Give it an argument, such as docker_graph_path.
    - rule: tke-generated-password
      at_least_one_of: [key_ids, password]
      or_zero: true
      hint: With neither, the cloud makes up a password.
  arguments:
    cluster_id:
      label: Cluster ID
      aliases: [cluster, cluster_name]
      help: The self-managed TKE cluster that the machine joins.
      checks: [{ rule: tke-id, pattern: "cls-[a-z0-9]{8}", expect: an ID such as cls-q7m2x9ka }]
    instance_id:
      label: Instance ID
      help: The machine to attach. Its system disk is wiped and reinstalled.
      checks: [{ rule: tke-id, pattern: "ins-[a-z0-9]{8}", expect: an ID such as ins-6w3jd8pn }]
    node_role:
      label: Role
      aliases: [role, instance_role]
      help: What the machine does. A cluster has 3 to 7 masters, best an odd number, each with 4 cores and 8 GB or more.
      checks:
        - { rule: tke-node-role, values: [MASTER_ETCD, WORKER] }
        - { rule: tke-attached-worker, forbidden: [WORKER], hint: Terraform may be unable to detach it. Use a node pool for workers. }
    key_ids:
      label: SSH key ID
      common: true
      aliases: [key_id, key_name]
      help: The one key pair to log in with. Give this or a password.
      checks:
        - { rule: tke-id, pattern: "skey-[a-z0-9]{8}", expect: an ID such as skey-4hq8zt2m }
        - max_items: 1
    password:
      help: A reference to the login password, which has 8 to 16 characters and two of letters, digits and symbols (not _).
    security_group_ids:
      label: Security group IDs
      common: true
      aliases: [security_groups]
      help: The machine's security groups. With none, it gets the default one.
      checks: [{ rule: tke-id, pattern: "sg-[a-z0-9]{8}", expect: an ID such as sg-7kd2m9xw }]
    host_name:
      common: true
      help: The machine's new host name, in lower case. A cluster that names nodes by host name needs it.
      checks: [{ rule: tke-hostname-master, or_zero: true }]
    master_config:
      common: true
      help: How the node is set up. Without this block the provider attaches nothing.
      checks: [&not-empty { rule: tke-empty-block }]
      arguments:
        extra_args:
          common: true
          help: Flags for the node's own components.
          checks: [*not-empty]
          arguments:
            kubelet:
              common: true
              help: Kubelet flags, each as name=value. The account must be allowed to set them.
              checks: [{ rule: tke-component-flag }]
        labels:
          help: Kubernetes labels for the node.
          arguments:
            name: { aliases: [key], help: The label's key., checks: [{ rule: key-syntax, format: label_key }] }
            value: { help: The label's value., checks: [{ rule: value-syntax }] }
        taints:
          help: Kubernetes taints, which keep away the pods that do not tolerate them.
          checks: [{ rule: tke-taint }]
          arguments:
            key: { common: true, help: What the taint is about., checks: [{ rule: key-syntax, format: label_key }] }
            value: { common: true, help: What a toleration must match., checks: [{ rule: value-syntax }] }
            effect:
              common: true
              help: What happens to a pod that does not tolerate it.
              checks: [{ rule: tke-taint, values: [NoSchedule, PreferNoSchedule, NoExecute] }]
        unschedulable: { implied: 0, help: Any number but 0 makes the node join cordoned. }
        desired_pod_number:
          unit: pods
          help: The most pods on the node, in a cluster that sizes each node's pod range.
        docker_graph_path:
          label: Container data folder
          common: true
          implied: /var/lib/docker
          help: Where the container runtime keeps images and containers.
        mount_target: { help: Where to mount the machine's data disk. By default it is not mounted. }
        data_disk:
          aliases: [data_disks]
          help: How to format and mount one disk that the machine already has.
          checks: [*not-empty]
          arguments:
            disk_type:
              common: true
              help: The type of the disk to look for.
              checks:
                - rule: tke-disk-type
                  or_zero: true
                  values: [CLOUD_PREMIUM, CLOUD_BSSD, CLOUD_SSD, CLOUD_HSSD, CLOUD_TSSD, CLOUD_BASIC, LOCAL_BASIC, LOCAL_SSD]
            disk_size: { common: true, unit: GB, help: The size of the disk to look for. }
            disk_partition: { help: "The device or partition, such as /dev/vdb1." }
            auto_format_and_mount: { common: true, help: "Format the disk, which erases it, and mount it." }
            file_system:
              help: What to format it with.
              checks: [{ rule: tke-unusual-value, or_zero: true, values: [ext4, xfs, ext3] }]
            mount_target: { common: true, help: The folder to mount it on. }
        user_script:
          widget: base64
          help: A script to run once Kubernetes is up on the node. It must be safe to run twice.
          checks: [{ rule: tke-base64 }]
        gpu_args:
          label: GPU software
          help: The NVIDIA software to install.
          checks: [*not-empty, { rule: tke-gpu-keys }]
          arguments:
            driver: { common: true, help: "The driver, as name (of its installer) and version." }
            cuda: { label: CUDA, help: "The CUDA toolkit, as name and version." }
            cudnn: { label: cuDNN, help: "The cuDNN library, as name and version, with doc_name and dev_name if wanted." }
            custom_driver: { help: "A driver of your own, as the address to download it from." }
            mig_enable: { label: Multi-instance GPU, help: Let each GPU be split into isolated parts. }
    enhanced_security_service: { implied: true, help: Install Tencent's host security agent. }
    enhanced_monitor_service: { implied: true, help: Install Tencent's monitoring agent. }
    enhanced_automation_service: { help: Install Tencent's remote command agent. By default only public images get it. }
    desired_pod_numbers:
      unit: pods
      help: Meant to cap the pods on the node, but crashes the provider. Use master_config.desired_pod_number.
      checks: [{ rule: tke-pod-numbers, max_items: 0, hint: Any entry crashes the provider during apply. Use master_config.desired_pod_number. }]
    extra_args:
      label: Control plane flags
      help: Flags for the control plane. The provider never sends them.
      edit_note: An edit reinstalls the master, although the flags are never sent.
      checks: [{ rule: tke-control-plane-flags }]
      arguments:
        kube_api_server: &flags
          label: API server
          help: Flags for the API server, each as name=value.
          checks: [{ rule: tke-unusual-value, pattern: "[^-=\\s][^=\\s]*=(?s:.*)", expect: name=value with no leading dashes }]
        kube_controller_manager: { <<: *flags, label: Controller manager, help: "Flags for the controller manager, each as name=value." }
        kube_scheduler: { <<: *flags, label: Scheduler, help: "Flags for the scheduler, each as name=value." }
        etcd: { <<: *flags, label: etcd, help: "Flags for etcd, each as name=value." }

    id: { help: "The cluster's ID, the machine's and the role, joined by #." }
