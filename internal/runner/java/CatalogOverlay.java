package sluice;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogStore;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalogStore;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;

/** Keeps in memory what a preflight's statements would change in an outside catalog, or in the store of catalogs. */
final class CatalogOverlay {
    private final CatalogManager manager;
    private final Map<String, Catalog> catalogs;
    private boolean lacksTables;

    @SuppressWarnings("unchecked")
    CatalogOverlay(CatalogManager manager) throws ReflectiveOperationException {
        this.manager = manager;
        catalogs = Fields.get(CatalogManager.class, "catalogs", manager, Map.class);
        CatalogStoreHolder holder = Fields.get(CatalogManager.class, "catalogStoreHolder", manager, CatalogStoreHolder.class);
        Field field = Fields.open(CatalogStoreHolder.class, "catalogStore");
        CatalogStore outside = (CatalogStore) field.get(holder);
        CatalogStore copy = new GenericInMemoryCatalogStore();
        copy.open();
        outside.listCatalogs().forEach(name -> outside.getCatalog(name).ifPresent(descriptor -> copy.storeCatalog(name, descriptor)));
        field.set(holder, copy);
    }

    /** Has to come before each statement, since Flink opens a stored catalog when it is first named. */
    void coverCatalogs(String statement) {
        manager.listCatalogs().stream().filter(statement::contains).forEach(manager::getCatalog);
        catalogs.replaceAll((name, catalog) -> catalog.getClass() == GenericInMemoryCatalog.class || isCovered(catalog) ? catalog
                : (Catalog) Proxy.newProxyInstance(Catalog.class.getClassLoader(), new Class<?>[] {Catalog.class}, new Changes(name, catalog)));
    }

    private static boolean isCovered(Catalog catalog) {
        return Proxy.isProxyClass(catalog.getClass()) && Proxy.getInvocationHandler(catalog) instanceof Changes;
    }

    /** Reports whether a table has been held back that has no connector, so that only its catalog could read or write it. */
    boolean lacksTables() {
        return lacksTables;
    }

    /** A catalog's methods are alike for tables, functions, databases and models: the first argument names the object. */
    private final class Changes implements InvocationHandler {
        private final String name;
        private final Catalog outside;
        /** An empty value is that of a dropped object. */
        private final Map<List<Object>, Optional<Object>> changed = new HashMap<>();

        Changes(String name, Catalog outside) {
            this.name = name;
            this.outside = outside;
        }

        @Override
        public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
            String call = method.getName();
            String noun = call.replaceAll("^(create|alter|drop|rename|get)|(Column)?Statistics$|Exists$", "").toLowerCase(Locale.ROOT);
            List<Object> key = Arrays.asList(noun, args == null ? null : args[0]);
            if (call.matches("(create|alter|drop|rename).*")) {
                change((Catalog) proxy, call, key, args);
                return null;
            } else if (!changed.containsKey(key)) {
                return forward(method, args);
            } else if (call.endsWith("Exists")) {
                return changed.get(key).isPresent();
            } else if (call.endsWith("Statistics")) {
                return method.getReturnType().getField("UNKNOWN").get(null);
            } else if (noun.equals("table") && !changed.get(key).isPresent()) {
                throw new TableNotExistException(name, (ObjectPath) args[0]);
            }
            return changed.get(key).isPresent() ? changed.get(key).get() : forward(method, args);
        }

        private void change(Catalog overlaid, String call, List<Object> key, Object[] args) throws Exception {
            if (call.startsWith("create") && exists(overlaid, call, args[0])) {
                if (!Boolean.TRUE.equals(args[args.length - 1])) {
                    throw new IllegalArgumentException(args[0] + " exists in the catalog " + name + ". A script runs at each start of its job, so write IF NOT EXISTS");
                }
            } else if (call.startsWith("drop")) {
                changed.put(key, Optional.empty());
            } else if (call.matches("(create|alter)(Table|Function|Database|Model)")) {
                changed.put(key, Optional.of(args[1]));
                lacksTables |= args[1] instanceof CatalogTable && !((CatalogTable) args[1]).getOptions().containsKey("connector");
            } else {
                lacksTables |= call.startsWith("rename");
            }
        }

        private boolean exists(Catalog overlaid, String call, Object object) {
            return call.equals("createTable") && overlaid.tableExists((ObjectPath) object)
                    || call.equals("createFunction") && overlaid.functionExists((ObjectPath) object)
                    || call.equals("createDatabase") && overlaid.databaseExists((String) object);
        }

        private Object forward(Method method, Object[] args) throws Throwable {
            try {
                return method.invoke(outside, args);
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
        }
    }
}
