package sluice;

import java.lang.reflect.Field;

/** Reaches what Flink has no public method for in all versions from 1.18 on. */
final class Fields {
    private Fields() {}

    static <T> T get(Class<?> owner, String name, Object target, Class<T> type) throws ReflectiveOperationException {
        return type.cast(open(owner, name).get(target));
    }

    static Field open(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
