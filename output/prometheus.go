package output

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"ibtop/ibstat"
	"ibtop/output/table"
	"ibtop/rate"
)

// secondsDivisors maps each unit of time of a column to its count per second, because Prometheus requires base units.
var secondsDivisors = map[string]float64{"µs": 1e6}

// nodeTypeKey is both the key of a column and a label of every series of a remote port.
const nodeTypeKey = "node_type"

// WriteFailedScan writes the Prometheus snapshot of a scan that could not start, so that an alert can detect it.
func WriteFailedScan(out io.Writer) error { return writePrometheus(out, nil, nil, false) }

// appendBERCounters appends to columns the counters from which a query computes the raw_ber of local ports, if the view
// has PhyCategory. A snapshot cannot contain raw_ber itself, which needs an interval.
func (v *View) appendBERCounters(catalog Catalog, columns []Column) []Column {
	if v.Categories&PhyCategory == 0 || v.UsesMADs {
		return columns
	}
	return catalog.AppendDefaults(columns, ibstat.CorrectedBits.String(), ibstat.ReceivedBits.String())
}

// isScanComplete reports whether discovery succeeded and every port of tick was read. As in check, a port that
// only manages NVLink is not required: its counters can be unreadable on a healthy host.
func isScanComplete(tick *rate.Tick) bool {
	hasReadFailure := func(r rate.Row) bool {
		if r.Port().IsExcludedByDefault() {
			return false
		}
		return r.Faults().IsUnresponsive() || r.Faults()&(ibstat.Unreadable|ibstat.CountersHidden) != 0
	}
	return len(tick.DiscoveryErrors) == 0 && !slices.ContainsFunc(tick.Rows, hasReadFailure)
}

// writePrometheus writes a snapshot of rows. Each numeric column is a metric family, and the text columns are the
// labels of ibtop_port_info.
func writePrometheus(out io.Writer, columns []Column, rows []rate.Row, isComplete bool) error {
	encoder := newPrometheusEncoder(out)
	portLabels := buildPortLabels(rows)
	usedNames := map[string]bool{}
	var textColumns []Column
	for _, column := range columns {
		switch {
		case column.Category&CommonCategory != 0:
		case column.IsNumeric:
			name := makeUniqueName(toSnakeCase(column.Key), usedNames)
			usedNames[name] = true
			writeColumnFamily(encoder, name, &column, rows, portLabels)
		default:
			textColumns = append(textColumns, column)
		}
	}
	writePortUpFamily(encoder, rows, portLabels)
	writeSaturatedFamily(encoder, rows, portLabels)
	writePortInfoFamily(encoder, textColumns, rows, portLabels)

	encoder.startFamily("scan_complete", gaugeType, "Whether every port was reachable and readable.")
	encoder.writeSeries(nil, toGaugeValue(isComplete))
	return encoder.flush()
}

// writeColumnFamily writes the values of column as the family name. portLabels has an element for each of rows.
func writeColumnFamily(encoder *prometheusEncoder, name string, column *Column, rows []rate.Row, portLabels [][]byte) {
	help := column.Description
	divisor, isTime := secondsDivisors[column.Unit]
	if isTime {
		name += "_seconds"
	} else if column.Unit != "" {
		help += " (" + column.Unit + ")"
	}
	if column.form == rate.TotalForm {
		encoder.startFamily(name+"_total", counterType, help)
	} else {
		encoder.startFamily(name, gaugeType, help)
	}
	quantities := listQuantities(*column)
	for i, row := range rows {
		// A query would compute a rate of 0 from a saturated counter, and detect a reset in a sum that lacks a port.
		if rate.IsLowerBound(row, quantities...) {
			continue
		}
		value := column.Value(row)
		if duration, isKnown := value.AsFloat(); isTime && isKnown {
			// table.Float would round, and so hide a small increase of a large total.
			value = table.Literal(strconv.FormatFloat(duration/divisor, 'f', -1, 64))
		}
		encoder.writeSeries(portLabels[i], value)
	}
}

func writePortUpFamily(encoder *prometheusEncoder, rows []rate.Row, portLabels [][]byte) {
	encoder.startFamily("port_up", gaugeType, "Whether the port is active.")
	for i, row := range rows {
		if state := row.Status().State; state != 0 {
			encoder.writeSeries(portLabels[i], toGaugeValue(state.IsActive()))
		}
	}
}

func writeSaturatedFamily(encoder *prometheusEncoder, rows []rate.Row, portLabels [][]byte) {
	encoder.startFamily("saturated", gaugeType, "1 for each counter that is at its maximum value and cannot increase.")
	for i, row := range rows {
		for metric := range row.MetricCount() {
			if row.IsSaturated(metric) {
				labels := appendLabel(slices.Clip(portLabels[i]), "counter", table.Text(row.Info(metric).Key))
				encoder.writeSeries(labels, toGaugeValue(true))
			}
		}
	}
}

func writePortInfoFamily(encoder *prometheusEncoder, textColumns []Column, rows []rate.Row, portLabels [][]byte) {
	encoder.startFamily("port_info", gaugeType, "Constant 1, with the port's text columns as labels.")
	var labels []byte
	for i, row := range rows {
		labels = append(labels[:0], portLabels[i]...)
		for j := range textColumns {
			if column := &textColumns[j]; column.Key != nodeTypeKey || !hasNodeLabels(row.Port()) {
				labels = appendLabel(labels, column.Key, column.Value(row))
			}
		}
		encoder.writeSeries(labels, toGaugeValue(true))
	}
}

// toGaugeValue returns 1 if isTrue, else 0.
func toGaugeValue(isTrue bool) table.Value {
	if isTrue {
		return table.Int(1, true)
	}
	return table.Int(0, true)
}

// buildPortLabels returns the encoded labels that identify the port of each of rows: port, host for a port of a log,
// and node and node_type for a remote port. A duplicate port name gets a numeric suffix. Duplicates occur if the names
// of two local devices differ only in unprintable characters.
func buildPortLabels(rows []rate.Row) [][]byte {
	type portKey struct{ host, name string }
	labels := make([][]byte, len(rows))
	countByKey := make(map[portKey]int, len(rows))
	for i, row := range rows {
		port := row.Port()
		name := port.Name
		key := portKey{port.Host, name}
		countByKey[key]++
		if count := countByKey[key]; count > 1 {
			name = fmt.Sprintf("%s (%d)", name, count)
		}
		labels[i] = appendLabel(nil, "port", table.Text(name))
		labels[i] = appendLabel(labels[i], "host", table.Text(port.Host))
		if hasNodeLabels(port) {
			labels[i] = appendLabel(labels[i], "node", table.Text(port.Node.Name))
			labels[i] = appendLabel(labels[i], nodeTypeKey, table.Text(port.Node.Type.String()))
		}
	}
	return labels
}

// hasNodeLabels reports whether port is a remote port that this process reads.
func hasNodeLabels(port *ibstat.Port) bool { return port.Node.Adapter == nil && port.Host == "" }

// makeUniqueName returns name, with a numeric suffix if it is in usedNames. Two driver-specific keys collide if they
// differ only in characters that are invalid in a metric name.
func makeUniqueName(name string, usedNames map[string]bool) string {
	uniqueName := name
	for suffix := 2; usedNames[uniqueName]; suffix++ {
		uniqueName = fmt.Sprintf("%s_%d", name, suffix)
	}
	return uniqueName
}

// toSnakeCase converts key, which can contain a driver's name such as ip4InOctets, to a valid metric name.
func toSnakeCase(key string) string {
	var name []byte
	previousChar := '_'
	for _, char := range key {
		if char > unicode.MaxASCII || !unicode.IsLetter(char) && !unicode.IsDigit(char) {
			char = '_'
		}
		if unicode.IsUpper(char) && !unicode.IsUpper(previousChar) && previousChar != '_' {
			name = append(name, '_')
		}
		name = append(name, byte(char))
		previousChar = char
	}
	return strings.ToLower(string(name))
}
