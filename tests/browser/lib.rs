//! The library as a Rust program in a browser uses it.

/// The rest of the tests' library needs threads and files.
#[path = "../src"]
pub mod shared {
    pub mod generate;
    pub mod golden;
    pub mod reference;
    pub mod scene;
}

use pathwave::{Backend, Engine, Error, FieldSpec, Map, Profile, Request, Scheduler};
use shared::{generate, golden, reference, scene};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// The names of the golden hashes.
#[wasm_bindgen(js_name = goldenNames)]
pub fn golden_names() -> Vec<String> {
    golden::ALL.iter().map(|it| it.name.into()).collect()
}

/// The hashes of `name` as they are found, and as they should be.
#[wasm_bindgen(js_name = goldenHashes)]
pub async fn golden_hashes(name: String, is_on_gpu: bool) -> Result<Vec<String>, JsError> {
    let golden = golden::ALL.iter().find(|it| it.name == name);
    let golden = golden.ok_or_else(|| JsError::new("there is no such hash"))?;
    let backend = if is_on_gpu { Backend::Gpu } else { Backend::Cpu };
    let mut engine = Engine::builder().backend(backend).build_async().await?;
    Ok(vec![(golden.hashes)(&mut engine).await?.join(" "), golden.expected.join(" ")])
}

/// Fails unless blocking calls take the CPU, and those that cannot are refused.
#[wasm_bindgen(js_name = blockingCalls)]
pub async fn blocking_calls() -> Result<(), JsError> {
    assert!(matches!(Engine::builder().backend(Backend::Gpu).build(), Err(Error::NoGpu)));
    let requests = [Request::new((0, 0), (2, 0))];
    for backend in [Backend::PreferGpu, Backend::Gpu] {
        let mut engine = Engine::builder().backend(backend).build_async().await?;
        let map = engine.add_map(Map::new(3, 1, &[1, 2, 1])?);
        let layer = engine.add_layer(map, Profile::default())?;
        let (at_once, later) =
            (engine.solve(layer, &requests), engine.solve_async(layer, &requests).await?);
        assert_eq!(at_once.ok(), (backend != Backend::Gpu).then_some(later));

        let field = engine.field_async(layer, &FieldSpec::new((2, 0))).await?;
        assert!(engine.read_field(&field).is_err_and(|it| it.to_string().contains("async")));
        engine.read_field_async(&field).await?;
        assert!(matches!(Scheduler::new(engine), Err(Error::Threads(_))));
    }
    Ok(())
}
