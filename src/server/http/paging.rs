//! Lists resume after a key, which the cursor carries, so any replica can serve the next page.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::Problem;
use crate::server::store::Window;

const DEFAULT_LIMIT: u32 = 100;
const LARGEST_LIMIT: u32 = 1000;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// How many items at most; 100 by default. A page of large items ends sooner.
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<u32>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Null on the last page.
    #[schema(required)]
    pub next_cursor: Option<String>,
}

impl Paging {
    /// One item more than the page, to learn whether another page follows.
    pub fn window<K: DeserializeOwned>(&self) -> Result<Window<K>, Problem> {
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=LARGEST_LIMIT).contains(&limit) {
            return Err(Problem::bad_request(format!("limit must be from 1 to {LARGEST_LIMIT}.")));
        }
        let key = |cursor: &String| {
            // No key has an escape in it, and an escape could bring in a NUL.
            let json = URL_SAFE_NO_PAD.decode(cursor).ok().filter(|json| !json.contains(&b'\\'));
            json.and_then(|json| serde_json::from_slice(&json).ok())
                .ok_or_else(|| Problem::bad_request("The cursor is not from this list."))
        };
        Ok(Window { after: self.cursor.as_ref().map(key).transpose()?, limit: i64::from(limit) + 1 })
    }

    pub fn page<T, K: Serialize>(&self, items: Vec<T>, key: impl Fn(&T) -> K) -> Page<T> {
        self.cut_page(items, false, key)
    }

    /// `is_cut` says that the store left items out for their size.
    pub fn cut_page<T, K: Serialize>(&self, mut items: Vec<T>, is_cut: bool, key: impl Fn(&T) -> K) -> Page<T> {
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT) as usize;
        let has_more = is_cut || items.len() > limit;
        items.truncate(limit);
        let last = items.last().filter(|_| has_more).and_then(|last| serde_json::to_vec(&key(last)).ok());
        Page { items, next_cursor: last.map(|json| URL_SAFE_NO_PAD.encode(json)) }
    }

    /// For a list that is compiled in, and so comes whole unless a page is asked for.
    pub fn slice<T>(
        mut self,
        sorted: impl Iterator<Item = T>,
        key: impl Fn(&T) -> &'static str,
    ) -> Result<Page<T>, Problem> {
        self.limit.get_or_insert(LARGEST_LIMIT);
        let after = self.window::<String>()?.after.unwrap_or_default();
        Ok(self.page(sorted.filter(|item| key(item) > after.as_str()).collect(), &key))
    }
}

impl<T> Page<T> {
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}
