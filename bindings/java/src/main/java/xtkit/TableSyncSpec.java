package xtkit;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** One table to sync, and the formats to write. Immutable. */
public final class TableSyncSpec implements Serializable {
    private static final long serialVersionUID = 1;

    private final String key;
    private final String basePath;
    private final String dataPath;
    private final String[] namespace;
    private final String partitionSpec;
    private final String sourceFormat;
    private final ArrayList<String> targets;
    private final boolean useDeltaKernel;
    private final TreeMap<String, String> options;

    private TableSyncSpec(TableSyncSpecBuilder from) {
        key = Objects.requireNonNull(from.key, "key is missing");
        basePath = Objects.requireNonNull(from.basePath, "basePath is missing");
        dataPath = from.dataPath;
        namespace = from.namespace == null ? null : from.namespace.clone();
        partitionSpec = from.partitionSpec;
        sourceFormat = from.sourceFormat;
        targets = new ArrayList<>(Objects.requireNonNull(from.targets, "targets is missing"));
        useDeltaKernel = from.useDeltaKernel;
        options = new TreeMap<>(from.options);
    }

    public static TableSyncSpecBuilder builder() {
        return new TableSyncSpecBuilder();
    }

    public String getKey() {
        return key;
    }

    public String getBasePath() {
        return basePath;
    }

    public String getDataPath() {
        return dataPath;
    }

    public String[] getNamespace() {
        return namespace == null ? null : namespace.clone();
    }

    public String getPartitionSpec() {
        return partitionSpec;
    }

    public String getSourceFormat() {
        return sourceFormat;
    }

    public List<String> getTargets() {
        return Collections.unmodifiableList(targets);
    }

    public boolean isUseDeltaKernel() {
        return useDeltaKernel;
    }

    public Map<String, String> getOptions() {
        return Collections.unmodifiableMap(options);
    }

    private List<Object> members() {
        List<String> levels = namespace == null ? null : Arrays.asList(namespace);
        return Arrays.asList(
                key, basePath, dataPath, levels, partitionSpec, sourceFormat, targets, useDeltaKernel, options);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TableSyncSpec && members().equals(((TableSyncSpec) other).members());
    }

    @Override
    public int hashCode() {
        return members().hashCode();
    }

    @Override
    public String toString() {
        return "TableSyncSpec(key=" + key + ", basePath=" + basePath + ", sourceFormat=" + sourceFormat + ", targets="
                + targets + ")";
    }

    /** The key, the base path and the targets are required. */
    public static final class TableSyncSpecBuilder {
        private String key;
        private String basePath;
        private String dataPath;
        private String[] namespace;
        private String partitionSpec;
        private String sourceFormat;
        private List<String> targets;
        private boolean useDeltaKernel;
        private final Map<String, String> options = new TreeMap<>();

        private TableSyncSpecBuilder() {}

        /** The table's name, in formats that store one. */
        public TableSyncSpecBuilder key(String key) {
            this.key = key;
            return this;
        }

        /** The source table. Without a scheme, it is on Hadoop's default file system. */
        public TableSyncSpecBuilder basePath(String basePath) {
            this.basePath = basePath;
            return this;
        }

        /** The folder of the data files, which is also the root of the targets. By default the base path. */
        public TableSyncSpecBuilder dataPath(String dataPath) {
            this.dataPath = dataPath;
            return this;
        }

        public TableSyncSpecBuilder namespace(String[] namespace) {
            this.namespace = namespace;
            return this;
        }

        /** For a Hudi or Parquet source, as in "ts:DAY:yyyy/MM/dd,city:VALUE". Detected by default. */
        public TableSyncSpecBuilder partitionSpec(String partitionSpec) {
            this.partitionSpec = partitionSpec;
            return this;
        }

        /** One of {@link TableFormat}. Detected by default. */
        public TableSyncSpecBuilder sourceFormat(String sourceFormat) {
            this.sourceFormat = sourceFormat;
            return this;
        }

        public TableSyncSpecBuilder targets(List<String> targets) {
            this.targets = targets;
            return this;
        }

        /** Does nothing. XTable has it. */
        public TableSyncSpecBuilder useDeltaKernel(boolean useDeltaKernel) {
            this.useDeltaKernel = useDeltaKernel;
            return this;
        }

        /** Any other key of a dataset in xt-sync's YAML file that takes text or a list, such as "accept". */
        public TableSyncSpecBuilder option(String key, String value) {
            options.put(key, Objects.requireNonNull(value, "the option's value is missing"));
            return this;
        }

        public TableSyncSpec build() {
            return new TableSyncSpec(this);
        }
    }
}
