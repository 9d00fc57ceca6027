package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The plot's edges, within the SVG's view of 560 by 240.
const (
	plotLeft, plotRight = 48.0, 536.0
	plotTop, plotBottom = 10.0, 214.0
	// mostDots is as many points as have room for a dot each.
	mostDots = 48
)

// A chart is laid out, ready for the template to draw.
type chart struct {
	Title string
	X, Y  []mark
	Lines []line
	Bars  []mark
}

// A mark is a label, a dot or a bar.
type mark struct {
	X, Y, Width, Height float64
	Text                string
}

type line struct {
	Name, Path string
	Dots       []mark
}

// An axis names each position along a chart, and shows every Nth name.
type axis struct {
	names []string
	every int
}

func (a axis) x(i int) float64 {
	return tenths(plotLeft + (plotRight-plotLeft)*(float64(i)+0.5)/float64(len(a.names)))
}

func tenths(v float64) float64 { return math.Round(v*10) / 10 }

// newChart draws the axes for values up to most, and returns where a value is.
func newChart(title string, a axis, most float64, format func(float64) string) (*chart, func(float64) float64) {
	c, step := &chart{Title: title}, roundUp(most/5)
	steps := max(1, math.Ceil(most/step-1e-9))
	y := func(v float64) float64 { return tenths(plotBottom - (plotBottom-plotTop)*v/(steps*step)) }
	for i := range int(steps) + 1 {
		c.Y = append(c.Y, mark{Y: y(float64(i) * step), Text: format(float64(i) * step)})
	}
	for i := 0; i < len(a.names); i += a.every {
		c.X = append(c.X, mark{X: a.x(i), Text: a.names[i]})
	}
	return c, y
}

// roundUp returns the least of 1, 2, 5, 10, 20 and so on that is at least v.
func roundUp(v float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			if digit*power >= v {
				return digit * power
			}
		}
	}
}

func barChart(title string, a axis, values []float64) *chart {
	format := func(v float64) string { return count(int(v)) }
	c, y := newChart(title, a, slices.Max(values), format)
	width := 0.76 * (plotRight - plotLeft) / float64(len(values))
	for i, v := range values {
		c.Bars = append(c.Bars, mark{tenths(a.x(i) - width/2), y(v), tenths(width), tenths(plotBottom - y(v)), a.names[i] + ": " + format(v)})
	}
	return c
}

// lineChart draws a line for each run's series, up to at least most, with a gap at each NaN.
func (r Report) lineChart(title string, a axis, series [][]float64, most float64, unit string) *chart {
	for _, v := range slices.Concat(series...) {
		if v > most {
			most = v
		}
	}
	c, y := newChart(title, a, most, func(v float64) string { return count(int(v)) + unit })
	for run, values := range series {
		var path strings.Builder
		var dots []mark
		absent := func(i int) bool { return i < 0 || i >= len(values) || math.IsNaN(values[i]) }
		for i, v := range values {
			if absent(i) {
				continue
			}
			pen := "L"
			if absent(i - 1) {
				pen = "M"
			}
			fmt.Fprintf(&path, "%s%g %g", pen, a.x(i), y(v))
			if len(values) <= mostDots || absent(i-1) && absent(i+1) {
				dots = append(dots, mark{X: a.x(i), Y: y(v), Text: fmt.Sprintf("%s: %.1f%s", a.names[i], v, unit)})
			}
		}
		c.Lines = append(c.Lines, line{r.Runs[run].Config, path.String(), dots})
	}
	return c
}
