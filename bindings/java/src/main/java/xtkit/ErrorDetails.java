package xtkit;

import java.io.Serializable;

/** Why a target was not synced. */
public final class ErrorDetails implements Serializable {
    private static final long serialVersionUID = 1;

    private final String status;
    private final String message;

    ErrorDetails(String status, String message) {
        this.status = status;
        this.message = message;
    }

    /** The cause, and the way out. */
    public String getErrorMessage() {
        return message;
    }

    /** xt-sync's word for it: "failed", "refused", "skipped" or "invalid". */
    public String getErrorDescription() {
        return status;
    }

    public boolean isCanRetryOnFailure() {
        return status.equals("failed");
    }

    @Override
    public String toString() {
        return status + ": " + message;
    }
}
