import java.io.FileInputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/** Runs the manual's OrdersJob for test_java.py, with Hadoop's defaults and the settings in a file of properties. */
public class Driver {
    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        Configuration conf = new Configuration();

        settings.load(new FileInputStream(arguments[0]));
        settings.forEach((key, value) -> conf.set((String) key, (String) value));
        requireHadoopsValues(conf);
        OrdersJob.syncOrders(settings.getProperty("table"), conf);
    }

    private static void requireHadoopsValues(Configuration conf) throws Exception {
        Constructor<?> constructor = Class.forName("xtkit.HadoopSettings").getDeclaredConstructor(Iterable.class);
        Method get = constructor.getDeclaringClass().getDeclaredMethod("get", String.class);

        constructor.setAccessible(true);
        get.setAccessible(true);
        Object ours = constructor.newInstance(conf);
        for (Map.Entry<String, String> entry : conf) {
            Object value = get.invoke(ours, entry.getKey());
            if (!value.equals(conf.get(entry.getKey()))) {
                throw new AssertionError(entry + " is " + conf.get(entry.getKey()) + " in Hadoop, not " + value);
            }
        }
    }
}
