package esl

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheDialplanIsXMLWhateverTheNumbersHold(t *testing.T) {
	const numbers = `^(?P<n>"5&0')\d<$`
	var text strings.Builder
	require.NoError(t, Dialplan{Nodes: []string{"[::1]:8084", "node-2:8084"}, Numbers: numbers}.Write(&text))
	var plan struct {
		Extensions []struct {
			Conditions []struct {
				Expression string `xml:"expression,attr"`
			} `xml:"condition"`
		} `xml:"extension"`
	}
	require.NoError(t, xml.Unmarshal([]byte("<context>"+text.String()+"</context>"), &plan))
	require.Equal(t, "(?:"+numbers+")|^holdfast$", plan.Extensions[0].Conditions[1].Expression)
	require.Contains(t, text.String(), `"holdfast_nodes=node-2:8084|::1:8084"`)
}

func TestAWrongDialplanIsRefused(t *testing.T) {
	node := []string{"node:8084"}
	for want, plan := range map[string]Dialplan{
		"1 to 16 nodes":      {Numbers: "5"},
		"is not HOST:PORT":   {Nodes: []string{"a|b:1"}, Numbers: "5"},
		`:99999" is not`:     {Nodes: []string{"node:99999"}, Numbers: "5"},
		"write a plus sign":  {Nodes: node, Numbers: "^+4412$"},
		"come straight back": {Nodes: node, Numbers: "^5", Fallback: "5000 XML public"},
		"give the numbers":   {Nodes: node},
		"missing closing )":  {Nodes: node, Numbers: "(5"},
		"only letters":       {Nodes: node, Numbers: "5", Context: `a"b`},
		"is not EXTENSION":   {Nodes: node, Numbers: "5", Fallback: "${x}"},
	} {
		require.ErrorContains(t, plan.Write(io.Discard), want)
	}
}
