package xtkit;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Syncs tables by running xt-sync. Any number of threads may share one. */
public class XTableSyncService {
    private static final Logger LOG = Logger.getLogger("xtkit");
    private static final int MAX_QUOTED_CHARACTERS = 2000;

    private final String program;

    /** Runs the program that the environment variable XT_SYNC names, or else the xt-sync on the PATH. */
    public XTableSyncService() {
        this(System.getenv().getOrDefault("XT_SYNC", "xt-sync"));
    }

    /** Runs the xt-sync at this path. */
    public XTableSyncService(String program) {
        this.program = Objects.requireNonNull(program);
    }

    /** Syncs with no Hadoop configuration: stores take their settings from the environment. */
    public Map<String, SyncResult> sync(TableSyncSpec spec) {
        return sync(spec, Collections.emptyList());
    }

    /**
     * Brings each target up to date with the source. Interrupting the thread stops the sync.
     *
     * @param hadoopConf the settings of stores, such as a Hadoop Configuration
     * @return the result of each target, by format
     * @throws SyncException if any target fails or is refused. The others are synced all the same
     */
    public Map<String, SyncResult> sync(TableSyncSpec spec, Iterable<Map.Entry<String, String>> hadoopConf) {
        HadoopSettings hadoop = new HadoopSettings(hadoopConf);
        String datasetFile = "{\"datasets\": [" + Json.write(datasetOf(spec, hadoop)) + "]}\n";
        Instant start = Instant.now();

        try (Child child = new Child()) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            child.start(program, datasetFile, hadoop.toXml());
            int status = child.waitFor();
            String messages = child.messages();
            log(messages);
            return conclude(spec, start, status, child.output(), messages);
        } catch (IOException failure) {
            throw new SyncException("cannot run " + program + " (" + failure.getMessage()
                    + "); install xtkit on this machine, or name the program in XT_SYNC", failure);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
            throw new SyncException("the sync of " + spec.getKey() + " was interrupted", interruption);
        }
    }

    private static Map<String, String> datasetOf(TableSyncSpec spec, HadoopSettings hadoop) {
        Map<String, String> dataset = new LinkedHashMap<>();
        dataset.put("tableName", spec.getKey());
        dataset.put("tableBasePath", spec.getBasePath());
        dataset.put("tableDataPath", spec.getDataPath());
        dataset.put("namespace", spec.getNamespace() == null ? null : String.join(".", spec.getNamespace()));
        dataset.put("partitionSpec", spec.getPartitionSpec());
        dataset.put("sourceFormat", spec.getSourceFormat());
        dataset.put("targetFormats", String.join(",", spec.getTargets()));
        dataset.put("strict", "true"); // in a job's log, nobody sees the warning about a missing plugin
        dataset.putAll(spec.getOptions());
        dataset.values().removeIf(Objects::isNull);
        for (String key : Arrays.asList("tableBasePath", "tableDataPath", "targetPath")) {
            dataset.computeIfPresent(key, (same, path) -> hadoop.qualify(path));
        }
        return dataset;
    }

    /** Errors go into the exception. */
    private static void log(String messages) {
        for (String line : messages.split("\n")) {
            if (line.startsWith("xt-sync: warning: ") || line.startsWith("xt-sync: note: ")) {
                LOG.log(line.startsWith("xt-sync: warning: ") ? Level.WARNING : Level.INFO, line);
            }
        }
    }

    private Map<String, SyncResult> conclude(
            TableSyncSpec spec, Instant start, int status, String output, String messages) {
        Map<String, SyncResult> results = new LinkedHashMap<>();
        Set<Object> causes = new LinkedHashSet<>();
        boolean hasTable = false;

        try {
            Map<?, ?> report = (Map<?, ?>) Json.read(output);
            causes.add(report.get("error"));
            for (Map<?, ?> table : objects(report, "tables")) {
                hasTable = true;
                causes.add(table.get("error"));
                for (Map<?, ?> target : objects(table, "targets")) {
                    results.put((String) target.get("format"), new SyncResult(target, start));
                    if (target.get("error") != null && !causes.contains(target.get("error"))) {
                        causes.add(target.get("format") + ": " + target.get("error"));
                    }
                }
            }
        } catch (IllegalArgumentException | ClassCastException | NullPointerException noReport) {
            hasTable = false;
        }
        if (status == 0 && hasTable) {
            return results;
        }
        causes.remove(null);
        List<String> texts = new ArrayList<>();
        causes.forEach(cause -> texts.add(cause.toString()));
        if (texts.isEmpty()) { // a crash, or a failure beyond the targets, as in a catalog
            String last = messages.substring(Math.max(0, messages.length() - MAX_QUOTED_CHARACTERS)).trim();
            texts.add(program + " ended with status " + status + (hasTable ? "" : " and no report") + ": " + last);
        }
        throw new SyncException(spec.getKey() + " is not synced: " + String.join("; ", texts), status, results);
    }

    private static List<Map<?, ?>> objects(Map<?, ?> parent, String key) {
        List<Map<?, ?>> objects = new ArrayList<>();
        ((List<?>) parent.get(key)).forEach(item -> objects.add((Map<?, ?>) item));
        return objects;
    }
}
