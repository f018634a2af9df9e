/** What a delivery has done so far. With the lanes and the terminal's lists, it is all that decides the next step. */
export interface Progress {
  /** The ids of its requests: all of them, or of a long run of retries the first and the last. */
  requests: string[];
}

export const NO_PROGRESS: Progress = { requests: [] };
