package xtkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static xtkit.Fixtures.conf;
import static xtkit.Fixtures.spec;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;

/** A shell script stands in for xt-sync, to see how it is started and to misbehave. */
public class ChildTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    @Rule
    public final Timeout timeout = Timeout.seconds(300);

    private Path path(String name) {
        return folder.getRoot().toPath().resolve(name);
    }

    private String read(String name) throws IOException {
        return new String(Files.readAllBytes(path(name)), UTF_8).trim();
    }

    private XTableSyncService running(String script) throws IOException {
        String prologue = "#!/bin/sh\ncd \"$(dirname \"$0\")\"\necho \"$@\" >arguments\n"
                + "files=$(readlink /proc/$$/fd/0 /proc/$$/fd/1 /proc/$$/fd/2)\n"
                + "printf '%s\\n' \"$3\" \"$files\" >files\n";
        Files.write(path("a program"), (prologue + script).getBytes(UTF_8));
        assertTrue(path("a program").toFile().setExecutable(true));
        return new XTableSyncService(path("a program").toString());
    }

    private static SyncException failure(XTableSyncService service) {
        return assertThrows(SyncException.class, () -> service.sync(spec("/t").build(), conf("fs.key", "hush")));
    }

    @After
    public void noFileIsLeft() throws IOException {
        for (String file : Files.exists(path("files")) ? read("files").split("\n") : new String[0]) {
            assertTrue(file, file.contains("xtkit-"));
            assertFalse(file, new File(file.replace(" (deleted)", "")).exists());
        }
    }

    @Test
    public void secretsAreInAPrivateFileWithNoName() throws IOException {
        failure(running("until [ \"$(stat -Lc %h \"$5\")\" = 0 ]; do sleep 0.01; done\n"
                + "stat -Lc '%a %F' \"$3\" \"$5\" >modes; cat \"$5\" >settings"));

        assertEquals("600 regular file\n600 regular file", read("modes"));
        assertTrue(read("settings").contains("<value>hush</value>"));
        assertFalse(read("arguments").contains("hush"));
    }

    @Test
    public void muchOutputBlocksNothing() throws IOException {
        SyncException failure = failure(running("seq 500000; seq 500000 >&2; echo last words >&2; kill -KILL $$"));

        assertEquals(137, failure.getExitStatus());
        assertTrue(failure.getMessage().endsWith("last words"));
        assertTrue(failure.getMessage().length() < 3000);
    }

    @Test
    public void noReportIsNoSuccess() throws IOException {
        for (String output : new String[] {"", "[]", "{}", "{\"tables\": []}", "{\"tables\": [{\"targets\": [{"}) {
            assertTrue(failure(running("echo '" + output + "'")).getMessage().contains("status 0 and no report"));
        }
    }

    @Test
    public void aMissingProgramIsNamed() {
        String message = failure(new XTableSyncService(path("absent").toString())).getMessage();

        assertTrue(message, message.contains("absent") && message.contains("install xtkit"));
    }

    @Test
    public void anInterruptEndsTheChild() throws Exception {
        XTableSyncService service = running("trap 'touch ended; exit' TERM; touch ready; while :; do sleep 0.01; done");
        FutureTask<Boolean> call = new FutureTask<>(
                () -> failure(service).getCause() instanceof InterruptedException && Thread.interrupted());
        Thread thread = new Thread(call);

        thread.start();
        while (!Files.exists(path("ready"))) {
            Thread.sleep(10);
        }
        thread.interrupt();
        assertTrue(call.get());
        assertTrue(Files.exists(path("ended")));
    }
}
