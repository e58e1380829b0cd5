/** One step of long work, such as `{ stage: "Reading", done: 40, total: 294 }`. */
export interface Progress {
  stage: string;
  done: number;
  total: number;
  /** A few words beside the count, such as the current loss. */
  detail?: string;
}

export type OnProgress = (progress: Progress) => void;
