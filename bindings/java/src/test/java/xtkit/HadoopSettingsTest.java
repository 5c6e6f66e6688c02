package xtkit;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static xtkit.Fixtures.conf;

import java.io.StringReader;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.Test;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** tests/interop/test_java.py compares the expansion of variables with Hadoop's own. */
public class HadoopSettingsTest {
    @Test
    public void anXmlParserReadsWhatWasWritten() throws Exception {
        String value = "<a&b>]]>\r\n\"\u00e9\ud83d\ude00";
        String xml = new HadoopSettings(conf("delimiter", "\u0001", "half", "\ud800", "unset", null, "k<", value))
                .toXml();
        NodeList values = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new InputSource(new StringReader(xml)))
                .getElementsByTagName("value");

        assertEquals(1, values.getLength());
        assertEquals(value, values.item(0).getTextContent());
    }

    @Test
    public void aStoresSettingIsNeverDropped() {
        HadoopSettings settings = new HadoopSettings(conf("fs.s3a.secret.key", "hush\0"));
        String message = assertThrows(IllegalArgumentException.class, settings::toXml).getMessage();

        assertTrue(message.contains("fs.s3a.secret.key"));
        assertFalse(message.contains("hush"));
    }

    @Test
    public void aCycleOfVariablesEnds() {
        assertTrue(new HadoopSettings(conf("a", "${b}", "b", "${a}${a}")).get("a").startsWith("${"));
    }

    @Test
    public void pathsAreOnTheDefaultFileSystem() {
        String[][] cases = {
            {"hdfs://nn:8020/", "/t", "hdfs://nn:8020/t"},
            {"hdfs://nn:8020", "hdfs:///t", "hdfs://nn:8020/t"},
            {"hdfs://nn:8020", "hdfs:/t", "hdfs://nn:8020/t"},
            {"hdfs://nn:8020", "hdfs://other/t", "hdfs://other/t"},
            {"hdfs://nn:8020", "file:///t", "file:///t"},
            {"abfss://c@account", "/a:/b", "abfss://c@account/a:/b"},
            {"file:///", "t", "t"},
            {null, "/t", "/t"},
        };
        for (String[] each : cases) {
            assertEquals(each[2], new HadoopSettings(conf("fs.defaultFS", each[0])).qualify(each[1]));
        }
        HadoopSettings onHdfs = new HadoopSettings(conf("fs.defaultFS", "hdfs://nn"));
        assertThrows(IllegalArgumentException.class, () -> onHdfs.qualify("t"));
    }
}
