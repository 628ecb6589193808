package bind

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"rankyoke/core/gpu"
)

// Row is a placement as it is shown, and as it travels between ranks.
type Row struct {
	Rank      int
	Host      string
	LocalRank int
	GPUs      []RowGPU
	CPUs      string
	NIC       string
	Reason    string
}

// RowGPU is one unit of a row.
type RowGPU struct {
	UUID, Name, Vendor string
	// Number is the unit's in the runtime, before binding; -1 if only the driver knows.
	Number int
	SMI    int
}

func rowGPU(unit *gpu.Unit, number int) RowGPU {
	return RowGPU{UUID: unit.UUID, Name: unit.Card.Name, Vendor: unit.Card.Vendor, Number: number, SMI: unit.SMI}
}

// Row describes a placement.
func (p *Placement) Row(rank int) Row {
	row := Row{Rank: rank, Host: p.Node.Hostname, LocalRank: p.LocalRank, CPUs: p.CPUs.String(), Reason: p.Reason}
	for _, unit := range p.Units {
		row.GPUs = append(row.GPUs, rowGPU(unit, p.group.numberOf(unit)))
	}
	if p.NIC != nil {
		row.NIC = p.NIC.Name
	}
	return row
}

// Rows describes every placement.
func (p *Plan) Rows() []Row {
	rows := make([]Row, len(p.Ranks))
	for rank := range rows {
		rows[rank] = p.Ranks[rank].Row(rank)
	}
	return rows
}

// UnusedRows describes each unit that no rank got, as a row with a host, one GPU and a reason.
func (p *Plan) UnusedRows() []Row {
	var rows []Row
	for _, u := range slices.Concat(p.Idle, p.Rejected) {
		rows = append(rows, Row{Host: u.Node.Hostname, GPUs: []RowGPU{rowGPU(u.Unit, u.Number)}, Reason: u.Reason})
	}
	return rows
}

// Table lays out placements, and then the GPUs that are not used.
func Table(rows, unused []Row) string {
	const usualWidth = 160
	var text strings.Builder
	text.Grow(usualWidth * (len(rows) + len(unused)))
	t := table{writer: tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	runtime, monitor := vendorOf(rows, unused).Tools()
	withNICs := slices.ContainsFunc(rows, func(r Row) bool { return r.NIC != "" })
	t.add("rank", "host", "local", runtime, monitor, "GPU", "UUID", "CPUs")
	if withNICs {
		t.add("NIC")
	}
	t.end("why")
	for _, r := range rows {
		t.add(strconv.Itoa(r.Rank), r.Host, number(r.LocalRank, "?"))
		t.addGPUs(r.GPUs, "?")
		t.add(r.CPUs)
		if withNICs {
			t.add(r.NIC)
		}
		t.end(r.Reason)
	}
	if len(unused) > 0 {
		t.end("")
		t.add("not used on", runtime, monitor, "GPU", "UUID")
		t.end("why")
	}
	for _, r := range unused {
		t.add(r.Host)
		t.addGPUs(r.GPUs, "-")
		t.end(r.Reason)
	}
	_ = t.writer.Flush()
	return text.String()
}

// vendorOf is the vendor of the first GPU, whose tools give the columns their names.
func vendorOf(lists ...[]Row) gpu.Vendor {
	for _, rows := range lists {
		for _, r := range rows {
			if len(r.GPUs) > 0 {
				return gpu.VendorOf(r.GPUs[0].Vendor)
			}
		}
	}
	return gpu.Vendors[0]
}

type table struct {
	writer *tabwriter.Writer
	line   []byte
}

func (t *table) add(cells ...string) {
	for _, cell := range cells {
		t.line = append(append(t.line, printable(cell)...), '\t')
	}
}

func (t *table) end(lastCell string) {
	t.line = append(append(t.line, printable(lastCell)...), '\n')
	_, _ = t.writer.Write(t.line)
	t.line = t.line[:0]
}

func (t *table) addGPUs(gpus []RowGPU, unknownNumber string) {
	if len(gpus) == 0 {
		t.add("-", "-", "none", "-")
		return
	}
	t.add(
		joined(gpus, func(g RowGPU) string { return number(g.Number, unknownNumber) }),
		joined(gpus, func(g RowGPU) string { return strconv.Itoa(g.SMI) }),
		gpus[0].Name,
		joined(gpus, RowGPU.short))
}

func joined(gpus []RowGPU, describe func(RowGPU) string) string {
	text := describe(gpus[0])
	for _, g := range gpus[1:] {
		text += "," + describe(g)
	}
	return text
}

func number(n int, unknown string) string {
	if n < 0 {
		return unknown
	}
	return strconv.Itoa(n)
}

// short is enough of a UUID for a mask and for RYK_MAP. One without dashes is brief already, and may differ only at
// its end.
func (g RowGPU) short() string {
	const first = len("GPU-") + 8
	if len(g.UUID) > first && g.UUID[first] == '-' {
		return g.UUID[:first]
	}
	return g.UUID
}

// printable keeps a name from a job description from steering the terminal or the table.
func printable(cell string) string {
	if strings.ContainsFunc(cell, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(cell)
	}
	return cell
}

func (g RowGPU) String() string { return fmt.Sprintf("GPU %d (%s, %s)", g.SMI, g.Name, g.short()) }

// Lines describes a rank that placed itself alone. The first rank of a node also names the GPUs that stay idle.
func (p *Plan) Lines(row Row) string {
	gpus := "no GPU"
	if len(row.GPUs) > 0 {
		gpus = strings.ReplaceAll(joined(row.GPUs, RowGPU.String), "),", ") and ")
	}
	if row.NIC != "" {
		gpus += ", NIC " + row.NIC
	}
	text := fmt.Sprintf("rankyoke: rank %d, local rank %s on %s: %s, CPUs %s: %s\n",
		row.Rank, number(row.LocalRank, "unknown"), row.Host, gpus, row.CPUs, row.Reason)
	if row.LocalRank == 0 {
		for _, idle := range p.Idle {
			text += fmt.Sprintf("rankyoke: not used on %s: %v: %s\n", row.Host, rowGPU(idle.Unit, -1), idle.Reason)
		}
	}
	return text
}
