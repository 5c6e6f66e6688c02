package xtkit;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/** What a sync did to one target. */
public final class SyncResult implements Serializable {
    private static final long serialVersionUID = 1;

    private final SyncMode mode;
    private final Instant lastInstantSynced;
    private final Instant startTime;
    private final Duration duration;
    private final SyncStatus status;
    private final long commits;
    private final long filesAdded;
    private final long filesRemoved;

    /** From one target of xt-sync's JSON. */
    SyncResult(Map<?, ?> target, Instant startTime) {
        Number sourceTime = (Number) target.get("sourceTimeMs");

        this.mode = "full".equals(target.get("mode")) ? SyncMode.FULL : SyncMode.INCREMENTAL;
        this.lastInstantSynced = sourceTime == null ? null : Instant.ofEpochMilli(sourceTime.longValue());
        this.startTime = startTime;
        this.duration = Duration.ofNanos(Math.round(((Number) target.get("seconds")).doubleValue() * 1e9));
        this.status = SyncStatus.of((String) target.get("status"), (String) target.get("error"));
        this.commits = ((Number) target.get("commits")).longValue();
        this.filesAdded = ((Number) target.get("filesAdded")).longValue();
        this.filesRemoved = ((Number) target.get("filesRemoved")).longValue();
    }

    public SyncMode getMode() {
        return mode;
    }

    /** The time of the source's last commit that this sync wrote to the target, or null if it wrote none. */
    public Instant getLastInstantSynced() {
        return lastInstantSynced;
    }

    public Instant getSyncStartTime() {
        return startTime;
    }

    public Duration getSyncDuration() {
        return duration;
    }

    public SyncStatus getTableFormatSyncStatus() {
        return status;
    }

    public long getCommits() {
        return commits;
    }

    public long getFilesAdded() {
        return filesAdded;
    }

    public long getFilesRemoved() {
        return filesRemoved;
    }

    @Override
    public String toString() {
        return "SyncResult(" + status + ", mode=" + mode + ", commits=" + commits + ", filesAdded=" + filesAdded
                + ", filesRemoved=" + filesRemoved + ")";
    }

    /** A code, with details unless it is a success. */
    public static final class SyncStatus implements Serializable {
        /** Every success is this very object. */
        public static final SyncStatus SUCCESS = new SyncStatus(SyncStatusCode.SUCCESS, null);

        private static final long serialVersionUID = 1;

        private final SyncStatusCode code;
        private final ErrorDetails details;

        private SyncStatus(SyncStatusCode code, ErrorDetails details) {
            this.code = code;
            this.details = details;
        }

        static SyncStatus of(String status, String error) {
            if (status.equals("synced") || status.equals("up-to-date")) {
                return SUCCESS;
            }
            SyncStatusCode code = status.equals("skipped") ? SyncStatusCode.ABORTED : SyncStatusCode.ERROR;
            return new SyncStatus(code, new ErrorDetails(status, error));
        }

        public SyncStatusCode getStatusCode() {
            return code;
        }

        /** Null after a success. */
        public ErrorDetails getErrorDetails() {
            return details;
        }

        @Override
        public String toString() {
            return details == null ? code.toString() : details.toString();
        }

        private Object readResolve() {
            return code == SyncStatusCode.SUCCESS ? SUCCESS : this;
        }
    }
}
