package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"rankyoke/capi/spec"
)

// A new row or constant reaches the layers unconverted unless layer_meanings.go knows it. These tests notice that.

func TestEveryConstantThatDiffersIsConverted(t *testing.T) {
	convertedByHand := append([]string{"BSEND_OVERHEAD"}, layerIntegers...)
	for _, a := range convertedABIs {
		for name, ours := range ourIntegers() {
			theirs, found := a.Integers[name]
			// The tool interface has no variable, so no call gives or reads one of its constants.
			isUnused := strings.HasPrefix(name, "T_")
			if !found || theirs == ours || isUnused || strings.HasPrefix(name, "MAX_") {
				continue
			}
			inFamily := slices.ContainsFunc(families, func(f family) bool { return f.has(name) })
			assert.True(t, inFamily || slices.Contains(convertedByHand, name), "%s of %s", name, a.Title)
		}
	}
}

func TestEveryCallbackAndWrittenTextIsConverted(t *testing.T) {
	for name, call := range layerCalls(spec.Call.FromC) {
		for _, param := range call.Params {
			switch param.Kind.Passing {
			case spec.AsFunction:
				isNeverCalled := strings.HasPrefix(call.Name, "register_datarep")
				assert.True(t, callbackMaker(param.Kind) != "" || isNeverCalled, "%s of %s", param.Name, name)
			case spec.AsTextOut:
				hasGivenRoom := param.Name == "value" || param.Name == "pset_name"
				assert.True(t, textLimits[param.Name] != "" || hasGivenRoom, "%s of %s", param.Name, name)
			}
		}
	}
}

func TestEveryMeaningBelongsToAParameter(t *testing.T) {
	known := map[string]bool{}
	for _, call := range layerCalls(spec.Call.FromC) {
		for _, param := range call.Params {
			known[param.Name] = true
			known[parameterKey(call, param)] = true
		}
	}
	for key := range meanings {
		assert.True(t, known[key], key)
	}
	for key := range listMeanings {
		assert.True(t, known[key], key)
	}
}

// These are the hashes in the tables of Debian's Open MPI, which gfortran 12 built.
func TestTypeHashesAreThoseOfGfortran(t *testing.T) {
	assert.EqualValues(t, 73600949, typeHash("mpi_f08_types_Mpi_comm"))
	assert.EqualValues(t, 3872507, typeHash("mpi_f08_types_Mpi_status"))
}
