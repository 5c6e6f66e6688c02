package xtkit;

/** How a target was brought up to date. */
public enum SyncMode {
    /** By one commit with the whole difference. */
    FULL,
    /** By one commit for each of the source's, which may be none. */
    INCREMENTAL
}
