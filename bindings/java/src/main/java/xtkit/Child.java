package xtkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One run of xt-sync. All goes in and out through files that only this user can read: arguments are public, and lose
 * their non-ASCII characters in the C locale; and a pipe can fill. Closing it, or the JVM, leaves no process or file.
 */
final class Child implements AutoCloseable {
    private static final long GRACE_SECONDS = 10;
    private static final int MAX_OUTPUT_BYTES = 64 << 20;

    private final List<File> files = new ArrayList<>();
    private final Thread onShutdown = new Thread(this::end, "xtkit-shutdown");
    private Process process;
    private File output;
    private File messages;
    private boolean hasEnded;

    Child() {
        changeHooks(() -> Runtime.getRuntime().addShutdownHook(onShutdown));
    }

    synchronized void start(String program, String datasetFile, String hadoopFile) throws IOException {
        if (hasEnded) {
            throw new IOException("the JVM is shutting down");
        }
        File secrets = write(hadoopFile);
        String dataset = write(datasetFile).getPath();
        output = write("");
        messages = write("");
        process = new ProcessBuilder(program, "--json", "--datasetconfig", dataset, "--hadoopConfig", "/dev/stdin")
                .redirectInput(secrets)
                .redirectOutput(output)
                .redirectError(messages)
                .start();
        // The child holds it open. With its name gone, not even a JVM that is killed leaves it behind.
        Files.delete(secrets.toPath());
    }

    int waitFor() throws InterruptedException {
        return process.waitFor();
    }

    String output() throws IOException {
        return read(output);
    }

    String messages() throws IOException {
        return read(messages);
    }

    @Override
    public void close() {
        end();
        changeHooks(() -> Runtime.getRuntime().removeShutdownHook(onShutdown));
    }

    private File write(String content) throws IOException {
        File file = Files.createTempFile("xtkit-", null).toFile(); // with the mode 0600
        files.add(file);
        try (OutputStream stream = new FileOutputStream(file)) {
            stream.write(content.getBytes(UTF_8));
        }
        return file;
    }

    private static String read(File file) throws IOException {
        try (RandomAccessFile input = new RandomAccessFile(file, "r")) {
            byte[] bytes = new byte[(int) Math.min(input.length(), MAX_OUTPUT_BYTES)];
            input.readFully(bytes);
            return new String(bytes, UTF_8);
        }
    }

    private synchronized void end() {
        hasEnded = true;
        if (process != null && process.isAlive()) {
            stop();
        }
        files.forEach(File::delete);
        files.clear();
    }

    /** SIGTERM lets it remove what it has staged. SIGKILL is safe for the table too. */
    private void stop() {
        boolean wasInterrupted = Thread.interrupted();
        try {
            process.destroy();
            if (!process.waitFor(GRACE_SECONDS, TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor(GRACE_SECONDS, TimeUnit.SECONDS);
            }
        } catch (InterruptedException again) {
            wasInterrupted = true;
            process.destroyForcibly();
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static void changeHooks(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException shuttingDown) {
            // A job may sync from a shutdown hook of its own. Then close() does the work.
        }
    }
}
