package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rankyoke/capi/spec"
)

func init() { outputs["capi/watch/calls_gen.c"] = emitWatchLayer }

// emitWatchLayer writes the entries of the layer that watches a program on its own MPI, and its table of ABIs.
func emitWatchLayer(t *text) {
	t.line("// %s\n\n#include \"layer.h\"", notice)
	emitWatchedABIs(t)
	for section, call := range spec.Calls() {
		if section.Prefix != spec.Standard || !call.FromC() {
			continue
		}
		w := watchedCall{Call: call}
		body := w.body()
		if body == nil {
			continue
		}
		t.line("\nstatic int watched_%s(struct entry *entry, uintptr_t caller%s) {", call.Name, w.list(", word a%d"))
		t.line("  int (*next)(%s) = next_of(entry, caller);", w.parameters("word"))
		t.lines("  ", body...)
		t.line("}")
		w.emitEntries(t)
	}
}

func emitWatchedABIs(t *text) {
	var sonames []string
	for _, a := range spec.ABIs() {
		sonames = append(sonames, a.Sonames...)
		t.line("\nconst struct abi %s_abi = {", a.Key)
		t.line("  .int_handles = %t,", a.HandleIsInt("comm"))
		for _, name := range []string{"ANY_SOURCE", "ANY_TAG", "PROC_NULL", "UNDEFINED", "THREAD_MULTIPLE"} {
			t.line("  .%s = %d,", strings.ToLower(name), a.Integers[name])
		}
		for _, name := range []string{"STATUS_IGNORE", "STATUSES_IGNORE"} {
			pointer, _ := a.Pointer(name)
			t.line("  .%s = %d,", strings.ToLower(name), pointer.Value)
		}
		t.line("  .status_length = %d,", a.Status.Words)
		t.line("  .status_source = %d,\n  .status_tag = %d,", a.Status.Source, a.Status.Tag)
		for _, name := range []string{"COMM_WORLD", "COMM_SELF", "COMM_NULL", "REQUEST_NULL", "DATATYPE_NULL"} {
			object, _, _ := a.Object(name)
			if object.Symbol != "" {
				t.line("  .%s = {.symbol = %q},", strings.ToLower(name), object.Symbol)
			} else {
				t.line("  .%s = {.value = %#x},", strings.ToLower(name), object.Value)
			}
		}
		t.line("};")
	}
	t.line("\nconst char *const mpi_sonames[] = {\"%s\", NULL};", strings.Join(sonames, `", "`))
}

// watchedCall is a call as the layer sees it: every argument is a word, and they are named a0, a1 and so on.
type watchedCall struct{ spec.Call }

// numbered joins a text for each of some arguments. It may hold a verb for the argument's number.
func numbered(count int, format string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(strings.ReplaceAll(format, "%d", strconv.Itoa(i)))
	}
	return all.String()
}

func (w watchedCall) list(format string) string { return numbered(len(w.Params), format) }

func (w watchedCall) parameters(format string) string {
	if len(w.Params) == 0 {
		return "void"
	}
	return strings.TrimPrefix(w.list(", "+format), ", ")
}

func (w watchedCall) invocation() string {
	return "next(" + strings.TrimPrefix(w.list(", a%d"), ", ") + ")"
}

var argumentInNote = regexp.MustCompile(`[$#]\d+`)

// expand puts the arguments into a note. A number is cut to the width that the program passed.
func (w watchedCall) expand(note string) string {
	return argumentInNote.ReplaceAllStringFunc(note, func(argument string) string {
		i, _ := strconv.Atoi(argument[1:])
		if argument[0] == '#' && w.Params[i].Kind.C == "int %s" {
			return fmt.Sprint("(int)a", i)
		}
		return fmt.Sprint("a", i)
	})
}

func (w watchedCall) statements(margin string, notes []string) (lines []string) {
	for _, note := range notes {
		lines = append(lines, margin+w.expand(note)+";")
	}
	return lines
}

// body is nil for a call that the layer leaves alone.
func (w watchedCall) body() []string {
	code := "int code = " + w.invocation() + ";"
	// The last two run callbacks of the program's, whose own calls must be noted.
	switch w.Name {
	case "init", "init_thread":
		return []string{
			"before_init(caller);",
			"struct thread *thread = enter(entry, caller);",
			"if (!thread) return " + w.invocation() + ";",
			"pass_on(thread);", code, "come_back(thread, true);", "leave(thread);", "after_init(code);", "return code;",
		}
	case "finalize":
		return []string{"before_finalize(caller);", code, "after_finalize();", "return code;"}
	case "comm_free", "comm_disconnect":
		return []string{
			"struct watch_comm *freed = find_to_free(a0, watch_communicator);",
			code, "if (code == 0) forget_comm(freed);", "return code;",
		}
	}
	n, watched := notesFor(w.Call)
	if !watched {
		return nil
	}
	return slices.Concat(w.opening(n), w.statements("", n.before), []string{"pass_on(thread);", code}, w.closing(n))
}

func (w watchedCall) opening(n notes) (lines []string) {
	if n.frees != "" {
		lines = append(lines, "struct watch_comm *freed = find_to_free(a0, "+n.frees+");")
	}
	lines = append(lines, "struct thread *thread = enter(entry, caller);")
	if n.sendsOn != "" {
		lines = append(lines, "if (!thread) note_nested_send("+w.expand(n.sendsOn)+");")
	}
	return append(lines, "if (!thread) return "+w.invocation()+";")
}

func (w watchedCall) closing(n notes) (lines []string) {
	done := "code == 0"
	if n.found == "" {
		lines = append(lines, "come_back(thread, true);")
	} else {
		done = "found"
		lines = append(lines, "bool found = code == 0 && "+w.expand(n.found)+";")
		lines = append(lines, "come_back(thread, found || code != 0);")
	}
	if n.counted {
		lines = append(lines, "if (code != 0) doubt(watch_call_failed);")
	}
	lines = append(lines, w.statements("if ("+done+") ", n.after)...)
	lines = append(lines, "leave(thread);")
	if n.frees != "" {
		lines = append(lines, "if (code == 0) forget_comm(freed);")
	}
	return append(lines, "return code;")
}

func (w watchedCall) category() string {
	switch {
	case w.Traced() == "Poll":
		return "watch_polling_call"
	case w.Traced() == "Wait", strings.HasPrefix(w.Name, "init"):
		return "watch_waiting_call"
	}
	return "watch_plain_call"
}

func (w watchedCall) emitEntries(t *text) {
	n, _ := notesFor(w.Call)
	for _, symbol := range []string{spec.Standard.Name(w.Name), "P" + spec.Standard.Name(w.Name)} {
		t.line("C_ENTRY(%s, %s, %s, %t, (%s)%s)",
			symbol, w.Name, w.category(), n.sendsOn != "", w.parameters("word a%d"), w.list(", a%d"))
	}
	if w.Small != nil {
		return
	}
	// Fortran adds ierror, and the length of each text.
	count := 1
	for _, param := range w.Params {
		switch {
		case strings.Contains(param.Kind.C, "char") && param.Kind.Passing != spec.AsNull:
			count += 2
		case param.Kind.Passing != spec.AsNull:
			count++
		}
	}
	parameters := strings.TrimPrefix(numbered(count, ", word a%d"), ", ")
	for _, suffix := range []string{"_", "_f08_", "_f08ts_"} {
		t.line("FORTRAN_ENTRY(mpi_%s%s, (%s)%s)", w.Name, suffix, parameters, numbered(count, ", a%d"))
	}
}
