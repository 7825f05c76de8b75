package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ibtop/output/cli/clitest"
)

// findDashboardQuery returns the dashboard's first query that matches pattern, for all instances and nodes.
func findDashboardQuery(t *testing.T, pattern string) string {
	t.Helper()
	queries := listDashboardQueries(t)
	index := slices.IndexFunc(queries, regexp.MustCompile(pattern).MatchString)
	if index < 0 {
		t.Fatalf("no query of the dashboard matches %s", pattern)
	}
	return strings.NewReplacer("$instance", ".*", "$node", ".*").Replace(queries[index])
}

// formatInputSeries converts snapshot to 10 minutes of input_series for promtool. In each minute, a port's received
// bytes increase by their total in snapshot, and its symbol errors by 1.
func formatInputSeries(snapshot string) (inputSeries string) {
	for _, match := range regexp.MustCompile(`(?m)^((\w+)\{.*\}) (\d+)$`).FindAllStringSubmatch(snapshot, -1) {
		series, metricName, value := match[1], match[2], match[3]
		values, isUsed := map[string]string{
			"ibtop_rx_bytes_total":     "0+" + value + "x10",
			"ibtop_tx_bytes_total":     "0x10",
			"ibtop_symbol_error_total": "0+1x10",
			"ibtop_port_up":            value + "x10",
			"ibtop_port_info":          "1x10",
		}[metricName]
		if isUsed {
			inputSeries += fmt.Sprintf("  - {series: %q, values: %s}\n", series, values)
		}
	}
	return inputSeries
}

// The panels by host must agree with --sum and check, which count the ports that share a cable once.
func TestPackagedDashboardCountsEachCableOnce(t *testing.T) {
	clitest.RequirePrograms(t, "promtool")
	defaultOptions := clitest.ExtractMatches(readTextFile(t, ".packaging/prometheus/ibtop-snapshot"),
		`IBTOP_SNAPSHOT_OPTIONS-(.*)\}`, "$1")[0]
	trafficQuery := findDashboardQuery(t, `sum by .*ibtop_rx_bytes_total`)
	errorQuery := findDashboardQuery(t, `sum by .*ibtop_symbol_error_total`)
	lowestPortsQuery := findDashboardQuery(t, `bottomk`)
	for hostName, expected := range map[string]struct{ cableCount, rankedPortCount int }{
		"multi-plane ConnectX-8 in PCIe 5 host": {1, 1},
		"B200 with InfiniBand rails":            {8, 8},
		"BlueField with sub-functions":          {1, 3},
		"Socket Direct":                         {1, 2},
	} {
		t.Run(hostName, func(t *testing.T) {
			t.Parallel()
			builder := new(hostBuilder)
			hostIndex := slices.IndexFunc(galleryHosts, func(host galleryHost) bool { return host.name == hostName })
			galleryHosts[hostIndex].addDevices(builder)
			snapshot, _ := runIbtopOnScenario(t, builder, strings.Fields("--prometheus "+defaultOptions)...)
			totals, _ := runIbtopOnScenario(t, builder, "--totals", "--sum", "--json", "-n", "1", "-o", "rx_bytes")
			rows := clitest.ParseRows(t, totals)
			totalBytes, err := strconv.ParseFloat(rows[len(rows)-1]["rx_bytes"], 64)
			requireNoError(t, err)

			ruleTest := "tests:\n- interval: 1m\n  input_series:\n" + formatInputSeries(snapshot)
			ruleTest += "  promql_expr_test:\n"
			for query, expectedValue := range map[string]int{
				fmt.Sprintf("100 * %s / %g", trafficQuery, totalBytes*8/60): 100,
				errorQuery + " / 5":               expected.cableCount,
				"count(" + lowestPortsQuery + ")": expected.rankedPortCount,
			} {
				ruleTest += fmt.Sprintf("  - {expr: %q, eval_time: 10m, exp_samples: [{value: %d}]}\n",
					"round(sum("+query+"))", expectedValue)
			}
			newDemoShell(t, ".")("promtool test rules " + writeTempFile(t, ruleTest))
		})
	}
}
