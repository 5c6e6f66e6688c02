package xtkit;

/** The names of the formats. Paimon and Parquet are sources only. */
public final class TableFormat {
    public static final String HUDI = "HUDI";
    public static final String ICEBERG = "ICEBERG";
    public static final String DELTA = "DELTA";
    public static final String PAIMON = "PAIMON";
    public static final String PARQUET = "PARQUET";

    private TableFormat() {}

    /** Those that have metadata of their own, so not Parquet. */
    public static String[] values() {
        return new String[] {HUDI, ICEBERG, DELTA, PAIMON};
    }
}
