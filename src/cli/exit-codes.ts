/** `--strict` found a fault, or a threshold was passed. */
export const EXIT_FAILED_CHECK = 1;
export const EXIT_UNUSABLE = 2;
