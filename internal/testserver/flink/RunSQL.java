import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Stands in for sql-client.sh and a cluster: runs the SQL files that it is given on a Flink inside this process. */
public class RunSQL {
  private static final Pattern SET = Pattern.compile("SET '(.+)' = '(.*)'");

  public static void main(String[] files) throws Exception {
    var tables = TableEnvironment.create(new Configuration());
    for (var file : files) {
      for (var part : Files.readString(Path.of(file)).replaceAll("(?m)^--.*$", "").split(";\n")) {
        var statement = part.strip();
        var set = SET.matcher(statement);
        if (set.matches()) {
          tables.getConfig().set(set.group(1), set.group(2));
        } else if (statement.startsWith("INSERT")) {
          var plan = tables.compilePlanSql(statement);
          System.out.println(plan.explain());
          plan.execute().await();
        } else if (!statement.isEmpty()) {
          tables.executeSql(statement);
        }
      }
    }
  }
}
