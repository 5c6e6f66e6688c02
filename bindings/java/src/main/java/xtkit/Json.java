package xtkit;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The JSON that goes to xt-sync and comes back, so that the jar needs no library that could clash with a job's. */
final class Json {
    private static final int MAX_DEPTH = 64;

    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    /** An object that YAML reads in the same way. */
    static String write(Map<String, String> members) {
        StringJoiner object = new StringJoiner(", ", "{", "}");
        members.forEach((key, value) -> object.add(quote(key) + ": " + quote(value)));
        return object.toString();
    }

    /** YAML knows no pairs of escaped surrogates, and takes some other characters for line breaks. */
    private static String quote(String value) {
        StringBuilder out = new StringBuilder("\"");
        value.codePoints().forEach(c -> {
            if (c > 0xffff || (c >= ' ' && c <= '~' && c != '"' && c != '\\')) {
                out.appendCodePoint(c);
            } else {
                out.append(String.format("\\u%04x", c));
            }
        });
        return out.append('"').toString();
    }

    /** Gives a Map, List, String, BigDecimal, Boolean or null, or throws IllegalArgumentException. */
    static Object read(String text) {
        Json reader = new Json(text);
        Object value = reader.value(0);
        reader.require(text.substring(reader.at).trim().isEmpty());
        return value;
    }

    private void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("not JSON at character " + at);
        }
    }

    private boolean take(String token) {
        while (at < text.length() && text.charAt(at) <= ' ') {
            at++;
        }
        boolean isThere = text.startsWith(token, at);
        at += isThere ? token.length() : 0;
        return isThere;
    }

    private char next() {
        require(at < text.length());
        return text.charAt(at++);
    }

    private Object value(int depth) {
        require(depth < MAX_DEPTH);
        if (take("{")) {
            Map<String, Object> members = new LinkedHashMap<>();
            while (!take("}")) {
                require((members.isEmpty() || take(",")) && take("\""));
                String key = restOfString();
                require(take(":"));
                members.put(key, value(depth + 1));
            }
            return members;
        }
        if (take("[")) {
            List<Object> items = new ArrayList<>();
            while (!take("]")) {
                require(items.isEmpty() || take(","));
                items.add(value(depth + 1));
            }
            return items;
        }
        if (take("\"")) {
            return restOfString();
        }
        if (take("true")) {
            return Boolean.TRUE;
        }
        if (take("false")) {
            return Boolean.FALSE;
        }
        return take("null") ? null : number();
    }

    private BigDecimal number() {
        int start = at;
        while (at < text.length() && "+-.0123456789Ee".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        return new BigDecimal(text.substring(start, at));
    }

    private String restOfString() {
        StringBuilder out = new StringBuilder();
        for (char c = next(); c != '"'; c = next()) {
            out.append(c == '\\' ? escaped(next()) : c);
        }
        return out.toString();
    }

    private char escaped(char letter) {
        if (letter == 'u') {
            return (char) Integer.parseInt(new String(new char[] {next(), next(), next(), next()}), 16);
        }
        int index = "\"\\/bfnrt".indexOf(letter);
        require(index >= 0);
        return "\"\\/\b\f\n\r\t".charAt(index);
    }
}
