// An answer for each request, at a fixed place in `output.words`, for an application's shaders.
// `docs/embedding.md` has the layout. `params.output_words` is the length of one.

const STATUS_PENDING = 0u;
const STATUS_FOUND = 1u;
const STATUS_NO_PATH = 2u;
const STATUS_OUT_OF_BOUNDS = 3u;
const STATUS_START_BLOCKED = 4u;
const STATUS_GOAL_BLOCKED = 5u;
const STATUS_COST_OVERFLOW = 6u;
const STATUS_TOO_LONG = 7u;
