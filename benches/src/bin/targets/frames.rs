//! Paths within a frame's budget, while the map is edited.

use anyhow::Result;
use pathwave::{Backend, wgpu};
use pathwave_benches::frames::{Round, Rules, percentile, play, time_in_buffers};
use pathwave_tests::application::Application;

use crate::figures::{Figures, milliseconds};
use crate::inputs::{BERLIN, Inputs};

pub fn measure(inputs: &Inputs, figures: &mut Figures) -> Result<()> {
    let (berlin, aftershock) = (inputs.workload(BERLIN)?, inputs.workload("sc1/Aftershock.map")?);
    let application = Application::with_features(wgpu::Features::TIMESTAMP_QUERY);
    let usual = Rules::default();
    let games = [
        ("Berlin", &berlin, usual),
        ("rubble", &berlin, Rules { rubble: true, ..usual }),
        ("idle", &berlin, Rules { renderer: 0, ..usual }),
        ("Aftershock", &aftershock, Rules { requests: 10_000, edit_every: 30, ..usual }),
    ];
    for (name, workload, rules) in games {
        let log = play(Some(&application), Backend::Auto, workload, rules)?;
        let [median, most] = [50, 99].map(|it| f64::from(percentile(&log.frames_waited, it)));
        let (on_gpu, in_caller) =
            (percentile(&log.gpu_times, 99), percentile(&log.caller_times, 99));
        let remark = format!(
            "99% of frames take within {on_gpu:.1?} of the GPU, and {in_caller:.0?} of the calling thread"
        );
        figures.add_with(format!("median {name}"), median, remark);
        let share = 100.0 * log.n_answered as f64 / (rules.frames as usize * rules.requests) as f64;
        let remark =
            format!("answers arrive at {share:.0}% of the rate of requests: {}", log.answered_by());
        figures.add_with(format!("99% {name}"), most, remark);
    }
    for workload in [&aftershock, &berlin] {
        let Round { edits, update, search, whole } =
            time_in_buffers(&application, workload, usual)?;
        let remark =
            format!("edits {edits:.1?}, repair on the host {update:.1?}, GPU {search:.1?}");
        figures.add_with(format!("buffers {}", workload.name), milliseconds(whole), remark);
    }
    Ok(())
}
