import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;

/** Prints, as JSON Lines, what HdrHistogram finds under each tag of each log that is named. */
public class ReadLog {
    public static void main(String[] logs) throws Exception {
        for (String log : logs) {
            Map<String, Histogram> sums = new TreeMap<>();
            Map<String, Integer> intervals = new TreeMap<>();
            HistogramLogReader reader = new HistogramLogReader(log);
            for (Histogram one; (one = (Histogram) reader.nextIntervalHistogram()) != null;) {
                sums.computeIfAbsent(one.getTag(), tag -> new Histogram(3)).add(one);
                intervals.merge(one.getTag(), 1, Integer::sum);
            }
            sums.forEach((tag, sum) -> System.out.printf(
                "{\"log\":\"%s\",\"tag\":\"%s\",\"intervals\":%d,\"count\":%d,\"from\":%d,\"to\":%d,"
                    + "\"min\":%d,\"p50\":%d,\"p99\":%d,\"max\":%d}%n",
                log, tag, intervals.get(tag), sum.getTotalCount(), sum.getStartTimeStamp(),
                sum.getEndTimeStamp(), sum.getMinValue(), sum.getValueAtPercentile(50),
                sum.getValueAtPercentile(99), sum.getMaxValue()));
        }
    }
}
