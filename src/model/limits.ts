// Limits on what comes from outside. docs/guarantees.md lists them.

export const MAX_PAYLOAD_MB = 64;

/** Above this a diff shows a summary. */
export const MAX_DIFF_BYTES = 2 * 1024 * 1024;
