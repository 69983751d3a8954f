//! An engine that all objects made from it share, and on which their calls take turns.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use futures_channel::oneshot;
use js_sys::{Array, Promise};
use pathwave::Engine;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::fault::Result;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = Reflect)]
    fn apply(work: &mut dyn FnMut(), this: JsValue, arguments: Array) -> Outcome<()>;
}

type Outcome<T = JsValue> = std::result::Result<T, JsValue>;

thread_local! {
    /// What ended a call abruptly. Its locks and borrows are never released.
    static TRAP: RefCell<Option<JsValue>> = const { RefCell::new(None) };
}

#[derive(Clone)]
pub struct Shared(Rc<Turns>);

struct Turns {
    engine: RefCell<Engine>,
    /// Its sender is dropped when that call ends.
    last_call: Cell<Option<oneshot::Receiver<()>>>,
}

/// Removes something from the engine, once nothing needs it any more.
pub struct Owner(Option<Box<dyn FnOnce()>>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(|remove| remove());
    }
}

impl Shared {
    pub fn new(engine: Engine) -> Self {
        Self(Rc::new(Turns { engine: engine.into(), last_call: Cell::default() }))
    }

    /// Does `work` after all earlier calls.
    #[expect(clippy::await_holding_refcell_ref, reason = "calls take turns")]
    pub fn call<T: Into<JsValue>>(
        &self,
        work: impl AsyncFnOnce(&mut Engine) -> Result<T> + 'static,
    ) -> Promise {
        let (turns, (ends, ended)) = (self.0.clone(), oneshot::channel());
        let earlier = self.0.last_call.replace(Some(ended));
        future_to_promise(async move {
            let _ends = ends;
            if let Some(earlier) = earlier {
                _ = earlier.await;
            }
            catching_traps(async move { Ok(work(&mut turns.engine.borrow_mut()).await?.into()) })
                .await
        })
    }

    /// The same, for work that returns nothing and does not wait.
    pub fn change(&self, work: impl FnOnce(&mut Engine) -> Result + 'static) -> Promise {
        self.call(async move |engine| work(engine).map(|()| JsValue::UNDEFINED))
    }

    pub fn own(&self, remove: impl FnOnce(&mut Engine) + 'static) -> Rc<Owner> {
        let shared = self.clone();
        let remove = |engine: &mut Engine| {
            remove(engine);
            Ok(())
        };
        Rc::new(Owner(Some(Box::new(move || drop(shared.change(remove))))))
    }
}

/// A panic or a lack of memory is a trap, which would otherwise leave the promise pending for ever.
async fn catching_traps(work: impl Future<Output = Outcome>) -> Outcome {
    let mut work = Box::pin(work);
    let outcome = poll_fn(|cx| {
        let mut outcome = Poll::Pending;
        if TRAP.with_borrow(Option::is_none) {
            let mut poll = || outcome = work.as_mut().poll(cx);
            TRAP.set(apply(&mut poll, JsValue::UNDEFINED, Array::new()).err());
        }
        TRAP.with_borrow(Clone::clone).map_or(outcome, |trap| Poll::Ready(Err(trap)))
    })
    .await;
    if TRAP.with_borrow(Option::is_some) {
        // It may have stopped anywhere, so its destructor must not run.
        std::mem::forget(work);
    }
    outcome
}
