package xtkit;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A copy of a Hadoop configuration, whose values read as Configuration.get() gives them. Its iterator's are raw. */
final class HadoopSettings {
    private static final int MAX_SUBSTITUTIONS = 20; // in one value, as in Hadoop
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}$ ]+)}");
    private static final Pattern ENVIRONMENT = Pattern.compile("env\\.([^-]+?)(?:(:?-)(.*))?");
    private static final Pattern ORIGIN = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*)|(?=/))");
    private static final Pattern STORE_KEY = Pattern.compile("(fs|dfs|google\\.cloud)\\.");

    private final Map<String, String> raw = new LinkedHashMap<>();

    HadoopSettings(Iterable<Map.Entry<String, String>> configuration) {
        for (Map.Entry<String, String> entry : configuration) {
            if (entry.getKey() != null && entry.getValue() != null) {
                raw.put(entry.getKey(), entry.getValue());
            }
        }
    }

    /** Null if it is not set. A variable that stands for nothing stays as it is. */
    String get(String key) {
        String value = raw.get(key);
        for (int done = 0; value != null && done < MAX_SUBSTITUTIONS; done++) {
            Matcher variable = VARIABLE.matcher(value);
            String meaning = variable.find() ? meaningOf(variable.group(1)) : null;
            if (meaning == null) {
                break;
            }
            value = value.substring(0, variable.start()) + meaning + value.substring(variable.end());
        }
        return value;
    }

    private String meaningOf(String name) {
        Matcher environment = ENVIRONMENT.matcher(name);
        if (!environment.matches()) {
            return System.getProperty(name, raw.get(name));
        }
        String value = System.getenv(environment.group(1));
        boolean fallsBack = value == null || (value.isEmpty() && ":-".equals(environment.group(2)));
        return fallsBack ? environment.group(3) : value;
    }

    /** The place that the job means by a path. To xt-sync, one without a scheme would be local. */
    String qualify(String path) {
        String defaultFs = get("fs.defaultFS");
        Matcher home = ORIGIN.matcher(defaultFs == null ? "" : defaultFs.trim());
        if (path.isEmpty() || !home.lookingAt() || home.group(1).equalsIgnoreCase("file")) {
            return path;
        }
        Matcher own = ORIGIN.matcher(path);
        if (own.lookingAt()) {
            boolean hasAuthority = own.group(2) != null && !own.group(2).isEmpty();
            boolean isAtHome = !hasAuthority && own.group(1).equalsIgnoreCase(home.group(1));
            return isAtHome ? home.group() + path.substring(own.end()) : path;
        }
        if (!path.startsWith("/")) {
            throw new IllegalArgumentException(path + " is relative, and fs.defaultFS is not local; give all of it");
        }
        return home.group() + path;
    }

    /** Jobs keep control characters in settings such as delimiters. XML cannot hold them, and no store reads those. */
    String toXml() {
        StringBuilder xml = new StringBuilder("<configuration>\n");
        for (String key : raw.keySet()) {
            String value = get(key);
            if (fitsXml(key) && fitsXml(value)) {
                xml.append("<property><name>").append(escape(key)).append("</name>");
                xml.append("<value>").append(escape(value)).append("</value></property>\n");
            } else if (STORE_KEY.matcher(key).lookingAt()) {
                throw new IllegalArgumentException("the Hadoop setting " + key + " holds a character that XML forbids");
            }
        }
        return xml.append("</configuration>\n").toString();
    }

    private static boolean fitsXml(String text) {
        return text.codePoints().allMatch(c -> c == '\t' || c == '\n' || c == '\r' || (c >= 0x20 && c < 0xd800)
                || (c >= 0xe000 && c < 0xfffe) || c >= 0x10000);
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;");
    }
}
