package text

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
)

const (
	modelFormat = "holdfast-model"
	// modelVersion covers the file's layout, and also plain, featuresOf and shares, which give its numbers their meaning.
	modelVersion = 1
	maxModelSize = 256 << 20
	// Rarities and weights are stored as whole thousandths.
	thousandths = 1000
)

// modelFile is a model in JSON.
type modelFile struct {
	Format   string            `json:"format"`
	Version  int               `json:"version"`
	Kind     Kind              `json:"kind"`
	Labels   []string          `json:"labels"`
	Readings map[string]string `json:"readings,omitempty"`
	Bias     []float32         `json:"bias"`
	Unknown  float32           `json:"unknown"`
	// Features has for each its hash, its rarity, and then pairs of a label's index and a weight.
	Features [][]int64 `json:"features"`
}

// Encode returns the model's file. The same examples always give the same one.
func (m *Model) Encode() ([]byte, error) {
	file := modelFile{modelFormat, modelVersion, m.Kind, m.Labels, m.Readings, m.bias, m.unknown, nil}
	whole := func(v float32) int64 { return int64(math.Round(float64(v) * thousandths)) }
	for _, r := range m.rows {
		if r.rarity == 0 {
			continue
		}
		numbers := []int64{int64(r.feature), whole(r.rarity)}
		for _, w := range m.weights[r.from:r.to] {
			numbers = append(numbers, int64(w.label), whole(w.value))
		}
		file.Features = append(file.Features, numbers)
	}
	return json.Marshal(file)
}

// LoadModel reads a model's file, and refuses one of another kind. An empty kind takes either.
func LoadModel(path string, kind Kind) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // Nothing was written.
	var file modelFile
	err = json.NewDecoder(io.LimitReader(f, maxModelSize)).Decode(&file)
	switch {
	case file.Format == modelFormat && file.Version > modelVersion:
		return nil, fmt.Errorf("%s is a model of version %d, and this release reads version %d", path, file.Version, modelVersion)
	case err != nil || file.Format != modelFormat:
		return nil, fmt.Errorf("%s is not a whole model of at most %d MB, as `holdfast train` writes", path, maxModelSize>>20)
	case kind != "" && file.Kind != kind:
		return nil, fmt.Errorf("%s is a model of %.20s, not of %s", path, file.Kind, kind)
	}
	m, err := file.model()
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return m, nil
}

func (file *modelFile) model() (*Model, error) {
	const largest = 1000
	wild := func(v float32) bool { return v < -largest || v > largest }
	if n := len(file.Labels); n < 2 || n > MaxLabels || len(file.Bias) != n || file.Kind != Topics && file.Kind != Sentiment || wild(file.Unknown) || slices.ContainsFunc(file.Bias, wild) {
		return nil, errors.New("its kind, labels and bias do not agree")
	}
	m := &Model{Kind: file.Kind, Labels: file.Labels, Readings: file.Readings, bias: file.Bias, unknown: file.Unknown, rows: tableFor(len(file.Features))}
	for i, numbers := range file.Features {
		if len(numbers) < 2 || len(numbers)%2 != 0 || numbers[1] <= 0 || numbers[1] > largest*thousandths {
			return nil, fmt.Errorf("feature %d is incomplete", i+1)
		}
		from := len(m.weights)
		for pair := range slices.Chunk(numbers[2:], 2) {
			if pair[0] < 0 || pair[0] >= int64(len(m.Labels)) {
				return nil, fmt.Errorf("feature %d has a weight for no label", i+1)
			}
			m.weights = append(m.weights, weight{uint16(pair[0]), float32(pair[1]) / thousandths})
		}
		f := feature(numbers[0])
		*m.rows.at(f) = row{f, float32(numbers[1]) / thousandths, uint32(from), uint32(len(m.weights))}
	}
	return m, nil
}
