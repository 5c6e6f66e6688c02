package xtkit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

final class Fixtures {
    private Fixtures() {}

    /** A copy of the bundled Hudi table. */
    static Path people(Path folder) throws IOException {
        Path examples = Paths.get("../../examples");
        try (Stream<Path> paths = Files.walk(examples.resolve("people"))) {
            for (Path path : (Iterable<Path>) paths::iterator) {
                Files.copy(path, folder.resolve(examples.relativize(path)));
            }
        }
        return folder.resolve("people");
    }

    static TableSyncSpec.TableSyncSpecBuilder spec(Object basePath) {
        return TableSyncSpec.builder()
                .key("people")
                .basePath(basePath.toString())
                .targets(Arrays.asList(TableFormat.ICEBERG, TableFormat.DELTA));
    }

    static Iterable<Map.Entry<String, String>> conf(String... keysAndValues) {
        Map<String, String> conf = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            conf.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        return conf.entrySet();
    }
}
