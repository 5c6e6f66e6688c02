package xtkit;

/** How the sync of one target ended. */
public enum SyncStatusCode {
    /** It matches the source, whether or not that took a commit. */
    SUCCESS,
    /** It was skipped, as its plugin is missing. */
    ABORTED,
    /** It failed, or was refused. */
    ERROR
}
