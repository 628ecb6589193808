package bind

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"sync"

	"rankyoke/core/base/config"
)

// rankJSON is a rank as rankyoke plan --json prints it. Name and the numbers are those of its first GPU.
type rankJSON struct {
	Rank      int        `json:"rank"`
	Host      string     `json:"host"`
	LocalRank int        `json:"local_rank"`
	GPU       *string    `json:"gpu"`
	GPUs      []string   `json:"gpus"`
	Name      string     `json:"name,omitempty"`
	Number    *int       `json:"cuda,omitempty"`
	SMI       *int       `json:"nvidia_smi,omitempty"`
	CPUs      string     `json:"cpus"`
	NIC       string     `json:"nic,omitempty"`
	Reason    string     `json:"reason"`
	Env       config.Env `json:"env"`
}

type unusedJSON struct {
	GPU    string `json:"gpu"`
	Host   string `json:"host"`
	Reason string `json:"reason"`
}

// WriteJSON prints a plan with a rank on each line, so that a large one is never whole in memory, and grep can read it.
func (p *Plan) WriteJSON(to io.Writer, warnings []string) error {
	out := bufio.NewWriter(to)
	// A failed write is kept by out, and returned by Flush.
	put := func(before string, value any) {
		_, _ = out.WriteString(before)
		_ = json.NewEncoder(out).Encode(value)
	}
	_, _ = out.WriteString("{\"ranks\": [\n")
	p.writeRanks(out)
	put(`], "rejected": `, unusedForJSON(p.Rejected))
	put(`, "idle": `, unusedForJSON(p.Idle))
	put(`, "warnings": `, append([]string{}, warnings...))
	_, _ = out.WriteString("}\n")
	return out.Flush()
}

// writeRanks encodes several batches at once, because that is a fifth of the work of a large plan.
func (p *Plan) writeRanks(out io.Writer) {
	const batchSize = 1024
	var batches [4]bytes.Buffer
	for first := 0; first < len(p.Ranks); first += len(batches) * batchSize {
		var encoding sync.WaitGroup
		for i := range batches {
			from := first + i*batchSize
			to := min(from+batchSize, len(p.Ranks))
			encoding.Go(func() { p.encodeRanks(&batches[i], from, to) })
		}
		encoding.Wait()
		for i := range batches {
			_, _ = batches[i].WriteTo(out)
		}
	}
}

func (p *Plan) encodeRanks(text *bytes.Buffer, from, to int) {
	encoder := json.NewEncoder(text)
	var line rankJSON
	for rank := from; rank < to; rank++ {
		if rank == 0 {
			text.WriteByte(' ')
		} else {
			text.WriteByte(',')
		}
		line = p.Ranks[rank].forJSON(rank)
		_ = encoder.Encode(&line)
	}
}

func (p *Placement) forJSON(rank int) rankJSON {
	line := rankJSON{
		Rank: rank, Host: p.Node.Hostname, LocalRank: p.LocalRank, GPUs: uuidsOf(p.Units),
		CPUs: p.CPUs.String(), Reason: p.Reason, Env: p.Variables(),
	}
	if p.NIC != nil {
		line.NIC = p.NIC.Name
	}
	if len(p.Units) == 0 {
		return line
	}
	first := p.Units[0]
	line.GPU = &first.UUID
	line.Name = first.Card.Name
	line.SMI = &first.SMI
	if number := p.group.numberOf(first); number >= 0 {
		line.Number = &number
	}
	return line
}

func unusedForJSON(units []Unused) []unusedJSON {
	list := make([]unusedJSON, len(units))
	for i, u := range units {
		list[i] = unusedJSON{GPU: u.Unit.UUID, Host: u.Node.Hostname, Reason: u.Reason}
	}
	return list
}
