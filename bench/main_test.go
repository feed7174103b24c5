package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"toolgate/internal/store/storetest"
)

// This judges no speed. It keeps the benchmark in step with the product.
func TestEveryCaseRunsAndIsLogged(t *testing.T) {
	storetest.OwnPostgres(t).NewDatabase(t) // or else it is missing
	var report strings.Builder
	if err := run(t.Context(), options{cases: allCases(), rounds: 1, times: 1, duration: time.Millisecond, waiting: 50, servers: 2, logged: 300, idle: 30, phoneCalls: 10, operations: 20, connectors: 5, tunnels: 4, tools: 100}, &report); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"| 100 B, bare proxy |", "| 100 B, direct |", "changes data |", "| 100 B, tunnel", "| 64 KiB, direct |", "the log holds all",
		"| 100 B, with 100 tools, 10 agents", "| 4 idle tunnels |", "| 100 B, beside large results |", "| 16 MiB, 50ms away |",
		"| 100 B, metrics off |", "They counted all",
		"With 50 calls waiting", "| 100 B, beside the waiting calls |", "| Approve, with the tool's run | 40 |", "| Reject | 40 |",
		"| The same, with the connector on another replica |", "| 5 idle connectors |",
		"| 30 | 90 |", "| 20 operations, ",
		"| 10 phone calls |", "| REST, in one instant, open connections |", "| MCP, within 1ms, new connections |",
		"| `openai` | 128 |", "| `gemini` | 500 |",
		"300 logged calls", "| `/calls/ID` |",
		"| During a backup and just after |", "| During the deletion |",
	} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &report)
		}
	}
}

func TestUnknownCaseIsRefusedWithTheKnownOnes(t *testing.T) {
	err := run(t.Context(), options{cases: []string{"smal"}, rounds: 1, times: 1, duration: time.Second}, io.Discard)
	if err == nil || !strings.Contains(err.Error(), `no case "smal"; choose from small,`) {
		t.Errorf("got %v", err)
	}
}
