package health

import (
	"cmp"
	"slices"

	"ibtop/ibstat"
	"ibtop/rate"
)

// linkGroups holds the rows of each local link, by link name. It has no remote port, which is always alone on its link.
type linkGroups map[string][]rate.Row

func groupRowsByLink(rows []rate.Row) linkGroups {
	groups := linkGroups{}
	for _, row := range rows {
		if link := row.Port().Link; link != nil {
			groups[link.Name] = append(groups[link.Name], row)
		}
	}
	return groups
}

// listRows returns the rows of all selected ports on the link of row, or nil if its port is remote.
func (g linkGroups) listRows(row rate.Row) []rate.Row { return g[getLinkName(row.Port())] }

// selectLinkRows returns, for each link that has a primary port among rows, the row that represents it.
// The rate of that row is the combined rate of the link's planes, if it has any.
func (g linkGroups) selectLinkRows(rows []rate.Row) (linkRows []rate.Row) {
	for _, row := range rows {
		if row.Port().IsPrimary() {
			linkRows = append(linkRows, g.applyPlaneRate(g.selectRepresentative(row)))
		}
	}
	return linkRows
}

// selectRepresentative returns the row that best shows the state of the link of primary.
func (g linkGroups) selectRepresentative(primary rate.Row) rate.Row {
	representative := primary
	for _, row := range g.listRows(primary) {
		if row.Port().IsSecondary && canRepresent(row, primary) && compareStates(row, representative) > 0 {
			representative = row
		}
	}
	return representative
}

// canRepresent reports whether the state of row, a secondary port, can represent the link of primary.
func canRepresent(row, primary rate.Row) bool {
	switch port := row.Port(); {
	case port.Role == ibstat.RoleSocketDirect:
		return true
	case port.Role == ibstat.RolePlane:
		return primary.Port().Role == ibstat.RolePlane || primary.Port().HasPlanes()
	case !port.IsVirtual():
		return false
	case primary.Port().HasPlanes():
		return true
	}
	// Behind an embedded switch, a virtual function stays active while the uplink is down.
	return isActive(row) && isUnused(primary) && !primary.Port().IsUplink
}

// compareStates orders rows by how much they show of a link: one that was down throughout the check, then one that went
// down or was removed, then one that is physically up, and last an active one.
func compareStates(a, b rate.Row) int {
	getRank := func(row rate.Row) int {
		switch {
		case isActive(row):
			return 3
		case isUp(row):
			return 2
		case hasStateChanged(row):
			return 1
		}
		return 0
	}
	return cmp.Compare(getRank(a), getRank(b))
}

// hasStateChanged reports whether the port of row has changed its state or was removed during the check.
func hasStateChanged(row rate.Row) bool { return row.Events().Gone || row.Events().PreviousState != 0 }

// isPhysicalPort reports whether port is neither virtual nor a representor, so that its counters describe its cable.
func isPhysicalPort(port *ibstat.Port) bool {
	return !port.IsVirtual() && port.Role != ibstat.RoleRepresentor
}

// isUnused reports whether the port of row may be inactive only because it is administratively down. The
// result is always false for a physical InfiniBand port, which needs no configuration, and whose virtual
// functions can be forced to stay up.
func isUnused(row rate.Row) bool {
	hasFailed := hasStateChanged(row) || row.Text(ibstat.LinkDownReason) != ""
	return !isActive(row) && (row.Port().IsVirtual() || !row.Port().IsInfiniBand() && !hasFailed)
}

// countLinkDrops returns the highest number of link drops in linkRow and in the rows that count for its cable.
func (g linkGroups) countLinkDrops(linkRow rate.Row) uint64 {
	dropCount, _ := rate.CountLinkDrops(linkRow)
	for _, row := range g.listRows(linkRow) {
		if isPhysicalPort(row.Port()) {
			portDropCount, _ := rate.CountLinkDrops(row)
			dropCount = max(dropCount, portDropCount)
		}
	}
	return dropCount
}

// selectHottestRows returns, for each of linkRows, the row of its link with the lowest known TemperatureMargin. The row
// that represents a link can be that of a function without sensors.
func (g linkGroups) selectHottestRows(linkRows []rate.Row) (hottestRows []rate.Row) {
	for _, hottestRow := range linkRows {
		for _, row := range g.listRows(hottestRow) {
			minMargin, isMinKnown := hottestRow.Gauge(ibstat.TemperatureMargin)
			if margin, isKnown := row.Gauge(ibstat.TemperatureMargin); isKnown && (!isMinKnown || margin < minMargin) {
				hottestRow = row
			}
		}
		hottestRows = append(hottestRows, hottestRow)
	}
	return hottestRows
}

// findActiveRow returns an active row that uses the hardware for which the port of row counts, or nil. The physical
// function of a multi-plane RoCE adapter, for example, is down, and counts for its virtual functions.
func (g linkGroups) findActiveRow(row rate.Row) rate.Row {
	port := row.Port()
	if !isPhysicalPort(port) {
		return nil
	}
	for _, other := range g.listRows(row) {
		// Behind an embedded switch, a representor and a virtual function stay active while the uplink is down.
		isBehindSwitch := other.Port().IsVirtual() && port.IsUplink && !port.HasPlanes()
		if isActive(other) && !isRepresentor(other) && !isBehindSwitch {
			return other
		}
	}
	return nil
}

// applyLinkStatus returns row with the status that applies to its counters: its own, unless it is down and counts for
// an active port.
func (g linkGroups) applyLinkStatus(row rate.Row) rate.Row {
	if row.Status().State != ibstat.Down {
		return row
	}
	if activeRow := g.findActiveRow(row); activeRow != nil {
		return combinedRow{Row: row, status: activeRow.Status()}
	}
	return row
}

// shouldReportIncrease reports whether an increase of metric in row is reported for the port of row.
//
// The functions of a Socket Direct card, and the planes of a port, all count the errors of their link. Only the row
// with the highest delta reports them, because each plane has its own counts on kernels after 6.12 (hw/mlx5/mad.c,
// process_pma_cmd).
func (g linkGroups) shouldReportIncrease(row rate.Row, metric ibstat.Metric) bool {
	if row.Info(metric).Scope != ibstat.LinkScope {
		return rate.OwnsMetric(row, metric)
	}
	canReport := func(candidate rate.Row) bool {
		port := candidate.Port()
		isLinkMember := port.Role == ibstat.RoleSocketDirect || port.Role == ibstat.RolePlane || port.HasPlanes()
		return isLinkMember || rate.OwnsMetric(candidate, metric)
	}
	compareRows := func(a, b rate.Row) int {
		deltaA, _ := a.Delta(metric)
		deltaB, _ := b.Delta(metric)
		return cmp.Or(cmp.Compare(deltaA.Float(), deltaB.Float()),
			cmp.Compare(b.Port().Role, a.Port().Role), ibstat.ComparePorts(b.Port(), a.Port()))
	}
	return canReport(row) && !slices.ContainsFunc(g.listRows(row), func(other rate.Row) bool {
		return canReport(other) && compareRows(other, row) > 0
	})
}
