package xtkit;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A target was not synced. Each target is still at a version that the source had. */
public final class SyncException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int NO_STATUS = -1;
    private static final int REFUSED = 3;

    private final int exitStatus;
    private final LinkedHashMap<String, SyncResult> results;

    SyncException(String message, int exitStatus, Map<String, SyncResult> results) {
        super(message);
        this.exitStatus = exitStatus;
        this.results = new LinkedHashMap<>(results);
    }

    SyncException(String message, Throwable cause) {
        this(message, NO_STATUS, Collections.emptyMap());
        initCause(cause);
    }

    /** xt-sync's: 1 failed, 2 wrong usage, 3 refused. It is -1 if the program did not start, or was interrupted. */
    public int getExitStatus() {
        return exitStatus;
    }

    /** Whether a target cannot express the table, and nothing else failed. Trying again will not help. */
    public boolean isRefused() {
        return exitStatus == REFUSED;
    }

    /** By format, with the targets that succeeded. Empty if the sync did not get as far as its targets. */
    public Map<String, SyncResult> getResults() {
        return Collections.unmodifiableMap(results);
    }
}
