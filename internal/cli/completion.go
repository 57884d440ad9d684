package cli

import (
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run(program *Program) error {
	script, err := completionScripts.ReadFile("completion/schemagate." + c.Shell)
	if err == nil {
		_, err = program.Stdout.Write(script)
	}
	return err
}

// completeArgument is how the scripts ask, followed by the shell and the words up to the cursor. So they never go stale.
const completeArgument = "__complete"

type offer struct{ word, help string }

// complete prints a line for each way to finish the last word. Where it prints none, the shell offers files.
func complete(out io.Writer, root *kong.Node, shell string, words []string) {
	// bash makes three words of --format=json, and replaces only the last.
	if shell == "bash" {
		if words[len(words)-1] == "=" {
			words = append(words, "")
		}
		words = slices.DeleteFunc(words, func(word string) bool { return word == "=" })
	}
	typed := words[len(words)-1]
	for _, o := range offersAfter(root, words[:len(words)-1], typed) {
		if strings.HasPrefix(o.word, typed) {
			fmt.Fprintln(out, strings.TrimSuffix(o.word+"\t"+o.help, "\t"))
		}
	}
}

func offersAfter(node *kong.Node, before []string, typed string) (offers []offer) {
	var awaiting *kong.Flag
	arguments := 0
	for _, word := range before {
		child := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word })
		switch {
		case awaiting != nil:
			awaiting = nil
		case word == "--":
			return nil
		case strings.HasPrefix(word, "-"):
			awaiting = flagWithValue(node, word)
		case child >= 0:
			node = node.Children[child]
		default:
			arguments++
		}
	}
	switch name, _, assigns := strings.Cut(typed, "="); {
	case awaiting != nil:
		return valuesOf(awaiting.Value, "")
	case assigns && flagWithValue(node, name) != nil:
		return valuesOf(flagWithValue(node, name).Value, name+"=")
	case strings.HasPrefix(typed, "-"):
		return flagsOf(node)
	case arguments < len(node.Positional):
		return valuesOf(node.Positional[arguments], "")
	}
	for _, child := range node.Children {
		offers = append(offers, offer{child.Name, child.Help})
	}
	return offers
}

func flagWithValue(node *kong.Node, word string) *kong.Flag {
	for _, flag := range node.Flags {
		if "--"+flag.Name == word && !flag.IsBool() {
			return flag
		}
	}
	return nil
}

func flagsOf(node *kong.Node) (offers []offer) {
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		offers = append(offers, offer{"--" + flag.Name, flag.Help})
		if flag.Tag.Negatable != "" {
			offers = append(offers, offer{word: "--no-" + flag.Name})
		}
	}
	return offers
}

func valuesOf(value *kong.Value, prefix string) (offers []offer) {
	if value.Enum != "" {
		for _, word := range value.EnumSlice() {
			offers = append(offers, offer{word: prefix + word})
		}
	}
	return offers
}
