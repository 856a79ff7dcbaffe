package sluice;

import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;

/** Keeps the values of environment variables out of a message. The message also goes to the log of the pod. */
final class Variables {
    /** Without every "1" and "on", a message would be unreadable. */
    private static final int SHORTEST_HIDDEN = 4;

    /** The longest values come first, since one may be part of another. */
    private final Map<String, String> names = new TreeMap<>(Comparator.comparing(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    void hide(String name, String value) {
        if (value.trim().length() >= SHORTEST_HIDDEN) {
            names.put(value.trim(), name);
        }
    }

    String redact(String text) {
        for (Map.Entry<String, String> variable : names.entrySet()) {
            text = text.replace(variable.getKey(), "${" + variable.getValue() + "}");
        }
        return text;
    }
}
