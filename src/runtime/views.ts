/** The pages of src/views, which a client may show beside a result. */
export type ViewName = "attention" | "forecast" | "metrics";

/** The key in a result's `_meta` that holds the data for its view. */
export const VIEW_DATA = "pulse.view";
