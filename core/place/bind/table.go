package bind

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Row is a placement as it is shown, and as it travels between ranks.
type Row struct {
	Rank      int     `json:"rank"`
	Host      string  `json:"host"`
	LocalRank int     `json:"local_rank"`
	GPU       *string `json:"gpu"` // a UUID, or null on the host
	Name      string  `json:"name,omitempty"`
	CUDA      *int    `json:"cuda,omitempty"`
	SMI       *int    `json:"nvidia_smi,omitempty"`
	CPUs      string  `json:"cpus"`
	Reason    string  `json:"reason"`
}

// Row describes a placement.
func (p *Placement) Row(rank int) Row {
	row := Row{Rank: rank, Host: p.Node.Hostname, LocalRank: p.LocalRank, CPUs: p.CPUs.String(), Reason: p.Reason}
	if p.Unit != nil {
		row.GPU, row.Name, row.SMI = &p.Unit.UUID, p.Unit.GPU.Name, &p.Unit.SMI
	}
	if p.CUDA >= 0 {
		row.CUDA = &p.CUDA
	}
	return row
}

// UUID is the row's GPU, or empty on the host.
func (r Row) UUID() string { return or(r.GPU, "") }

// Rows describes every placement.
func (p *Plan) Rows() []Row {
	rows := make([]Row, len(p.Ranks))
	for rank := range rows {
		rows[rank] = p.Ranks[rank].Row(rank)
	}
	return rows
}

// Table lays out placements, and then the GPUs that were passed over.
func Table(rows []Row, rejected []Rejection) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	var joined []byte
	line := func(cells ...string) {
		joined = joined[:0]
		for _, cell := range cells {
			joined = append(append(joined, printable(cell)...), '\t')
		}
		_, _ = table.Write(append(joined[:max(len(joined)-1, 0)], '\n'))
	}
	line("rank", "host", "local", "CUDA", "nvidia-smi", "GPU", "UUID", "CPUs", "why")
	for _, r := range rows {
		gpu := []string{"-", "-", "none", "-"}
		if r.GPU != nil {
			gpu = []string{number(or(r.CUDA, -1), "?"), strconv.Itoa(*r.SMI), r.Name, short(*r.GPU)}
		}
		line(strconv.Itoa(r.Rank), r.Host, number(r.LocalRank, "?"), gpu[0], gpu[1], gpu[2], gpu[3], r.CPUs, r.Reason)
	}
	if len(rejected) > 0 {
		line()
		line("not used on", "CUDA", "nvidia-smi", "GPU", "UUID", "why")
	}
	for _, r := range rejected {
		line(r.Node.Hostname, number(r.CUDA, "-"), strconv.Itoa(r.Unit.SMI), r.Unit.GPU.Name, short(r.Unit.UUID), r.Reason)
	}
	_ = table.Flush()
	return text.String()
}

func number(n int, unknown string) string {
	if n < 0 {
		return unknown
	}
	return strconv.Itoa(n)
}

// short is enough of a UUID for CUDA_VISIBLE_DEVICES and RYK_MAP.
func short(uuid string) string { return uuid[:min(len(uuid), 12)] }

// printable keeps a name from a job description from steering the terminal or the table.
func printable(cell string) string {
	if strings.ContainsFunc(cell, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return fmt.Sprintf("%q", cell)
	}
	return cell
}

// Line is a row for a rank that prints its placement by itself.
func (r Row) Line() string {
	gpu := "no GPU"
	if r.GPU != nil {
		gpu = fmt.Sprintf("GPU %d (%s, %s)", *r.SMI, r.Name, short(*r.GPU))
	}
	return fmt.Sprintf("rankyoke: rank %d, local rank %s on %s: %s, CPUs %s: %s\n", r.Rank, number(r.LocalRank, "unknown"), r.Host, gpu, r.CPUs, r.Reason)
}
