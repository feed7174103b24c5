package catalog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"toolgate/internal/config"
	"toolgate/internal/rawjson"
	"toolgate/internal/store"
	"toolgate/internal/tool"
)

const (
	prefixSeparator = "__"
	hashLength      = 6
)

var (
	// legalFunction is what OpenAI, Anthropic, Gemini and MCP all accept.
	legalFunction = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)
	illegalRun    = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

// NameFunctions gives a function name to every tool that lacks one. A name,
// once given, changes only with its server's prefix or a lower length limit.
func NameFunctions(tx *store.Tx) error {
	settings, err := tx.Settings()
	if err != nil {
		return err
	}
	servers, err := tx.Servers()
	if err != nil {
		return err
	}
	maxLength := settings.Limits.WithDefaults().FunctionNameLength
	namings, err := tx.Namings()
	if err != nil {
		return err
	}
	for _, n := range namings {
		if prefix := prefixOf(servers[n.Server]); n.Prefix != prefix || n.Longest > maxLength {
			if err := tx.ReleaseFunctions(n.Server, prefix, maxLength); err != nil {
				return err
			}
		}
	}
	return nameUnnamed(tx, servers, maxLength)
}

// nameFunctionsOf is [NameFunctions] after a change of one server's tools alone, and reads no other's.
func nameFunctionsOf(tx *store.Tx, server store.Server) error {
	settings, err := tx.Settings()
	if err != nil {
		return err
	}
	return nameUnnamed(tx, map[string]store.Server{server.Name: server}, settings.Limits.WithDefaults().FunctionNameLength)
}

func nameUnnamed(tx *store.Tx, servers map[string]store.Server, maxLength int) error {
	unnamed, err := tx.UnnamedTools()
	if err != nil {
		return err
	}
	unnamed = slices.DeleteFunc(unnamed, func(t store.UnnamedTool) bool { return servers[t.Server].Name == "" })
	claims := make([]claim, len(unnamed))
	for i, t := range unnamed {
		alias := rawjson.Members([]byte(t.Definition)).Object("_meta").Text(tool.MetaAlias)
		claims[i] = claim{ref: t.Ref, stem: cmp.Or(alias, t.Name)}
	}
	// A name that needs no cleaning has the first claim to itself.
	slices.SortStableFunc(claims, func(a, b claim) int { return dirtiness(a.stem) - dirtiness(b.stem) })
	for _, c := range claims {
		prefix := prefixOf(servers[c.ref.Server])
		for attempt, named := 0, false; !named; attempt++ {
			if named, err = tx.SetFunction(c.ref, prefix, functionName(c.ref, c.stem, prefix, maxLength, attempt)); err != nil {
				return err
			}
		}
	}
	return nil
}

// A claim asks for a function that is made of stem: a tool's alias, or else its name.
type claim struct {
	ref  tool.Ref
	stem string
}

func prefixOf(server store.Server) string { return server.Spec.PrefixOr(server.Name) }

func (s *Server) prefix() string { return s.Spec.PrefixOr(s.Name) }

func dirtiness(name string) int {
	if illegalRun.MatchString(name) {
		return 1
	}
	return 0
}

// functionName proposes a name. The first attempt is the plain one if that
// fits; the others end in a hash of what the tool is really called.
func functionName(ref tool.Ref, stem, prefix string, maxLength, attempt int) string {
	name := latin(stem)
	if prefix != "" {
		name = prefix + prefixSeparator + name
	}
	if !legalFunction.MatchString(name) || config.Reserved(name) {
		name = "_" + name
	}
	return fitName(name, ref, maxLength, attempt)
}

func fitName(name string, ref tool.Ref, maxLength, attempt int) string {
	if attempt == 0 && len(name) <= maxLength {
		return name
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", ref, attempt)))[:hashLength]
	return strings.TrimSuffix(name[:min(len(name), maxLength-hashLength-1)], "_") + "_" + hash
}

// latin spells a name in the letters that a function may have.
func latin(name string) string {
	if dirtiness(name) == 0 {
		return name
	}
	if cleaned := strings.Trim(illegalRun.ReplaceAllString(tool.Transliterate(name), "_"), "_"); cleaned != "" {
		return cleaned
	}
	return "tool"
}
