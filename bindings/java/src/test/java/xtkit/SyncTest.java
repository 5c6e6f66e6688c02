package xtkit;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static xtkit.Fixtures.conf;
import static xtkit.Fixtures.spec;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Through the real xt-sync, which XT_SYNC names. tests/interop/test_java.py has engines read what it writes. */
public class SyncTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final XTableSyncService service = new XTableSyncService();
    private Path people;

    @Before
    public void copyTable() throws IOException {
        people = Fixtures.people(folder.getRoot().toPath());
    }

    private SyncException failure(TableSyncSpec.TableSyncSpecBuilder spec) {
        return assertThrows(SyncException.class, () -> service.sync(spec.build()));
    }

    @Test
    public void everyMethodOfXTablesBuilder() {
        TableSyncSpec spec = spec(people)
                .dataPath(people.toString())
                .namespace(new String[] {"lake", "hr"})
                .partitionSpec("city:VALUE")
                .sourceFormat("hudi")
                .useDeltaKernel(true)
                .build();
        Map<String, SyncResult> results = service.sync(spec, conf("fs.defaultFS", "file:///"));

        assertEquals(Arrays.asList("ICEBERG", "DELTA"), new ArrayList<>(results.keySet()));
        for (SyncResult result : results.values()) {
            assertSame(SyncResult.SyncStatus.SUCCESS, result.getTableFormatSyncStatus());
            assertEquals(SyncMode.FULL, result.getMode());
            assertEquals(5, result.getFilesAdded());
            assertEquals(Instant.parse("2026-12-25T08:06:47.899Z"), result.getLastInstantSynced());
        }
        SyncResult again = service.sync(spec).get("DELTA");
        assertEquals(SyncStatusCode.SUCCESS, again.getTableFormatSyncStatus().getStatusCode());
        assertEquals(0, again.getCommits());
        assertNull(again.getLastInstantSynced());
    }

    @Test
    public void aFailedTargetThrowsAndTheOtherIsWritten() throws IOException {
        Files.createFile(people.resolve("_delta_log"));
        SyncException failure = failure(spec(people).sourceFormat("HUDI"));
        SyncResult.SyncStatus delta = failure.getResults().get("DELTA").getTableFormatSyncStatus();

        assertEquals(1, failure.getExitStatus());
        assertEquals(SyncStatusCode.ERROR, delta.getStatusCode());
        assertTrue(delta.getErrorDetails().isCanRetryOnFailure());
        assertTrue(failure.getMessage(), failure.getMessage().matches("people is not synced: DELTA: .*_delta_log.*"));
        assertEquals(1, failure.getResults().get("ICEBERG").getCommits());
    }

    @Test
    public void aRefusalSaysThatARetryWillNotHelp() {
        SyncException failure = failure(spec(people).sourceFormat("PARQUET"));
        SyncResult.SyncStatus delta = failure.getResults().get("DELTA").getTableFormatSyncStatus();

        assertTrue(failure.getMessage(), failure.isRefused());
        assertFalse(delta.getErrorDetails().isCanRetryOnFailure());
    }

    @Test
    public void optionsReachTheProgram() {
        assertEquals(5, service.sync(spec(people).option("dryRun", "true").build()).get("DELTA").getFilesAdded());
        assertFalse(Files.exists(people.resolve("_delta_log")));
    }

    @Test
    public void mistakesAreWrongUsage() {
        for (TableSyncSpec.TableSyncSpecBuilder spec : Arrays.asList(
                spec(people).targets(Arrays.asList("ORC")),
                spec(people).targets(new ArrayList<>()),
                spec(people).option("mode", "fast"),
                spec(people + "\0more"),
                spec(people + "\ud800"),
                spec(""))) {
            assertEquals(2, failure(spec).getExitStatus());
        }
        assertFalse(Files.exists(people.resolve("_delta_log")));
    }

    @Test
    public void aPathComesBackAsItWent() {
        String path = people + "/\"\\ $(id) #: \u00e9\u4e16\ud83d\ude00\u0085\u2028\ufeff\t\u007fx";
        String message = failure(spec(path)).getMessage();

        assertTrue(message, message.contains(path + " does not exist"));
    }

    @Test
    public void aSpecIsAValue() {
        assertEquals(spec("a").namespace(new String[] {"n"}).build(), spec("a").namespace(new String[] {"n"}).build());
        assertNotEquals(spec("a").build(), spec("a").option("force", "true").build());
        assertThrows(NullPointerException.class, () -> spec("a").key(null).build());
    }
}
