package sipphone

import (
	"math"
	"math/bits"
	"slices"
)

const (
	lowestTone, highestTone, toneStep = 200, 3400, 10
	// faintest is the amplitude, out of 32767, below which a tone is silence.
	faintest = 40
)

// findTones returns the frequencies that stand out in PCMU audio.
func findTones(pcmu []byte) []int {
	samples := make([]float64, len(pcmu))
	for i, b := range pcmu {
		hann := 1 - math.Cos(2*math.Pi*float64(i)/float64(len(pcmu)))
		samples[i] = hann * decodePCMU(b)
	}
	var levels []float64
	for hz := lowestTone; hz <= highestTone; hz += toneStep {
		levels = append(levels, amplitude(samples, hz))
	}
	floor := max(faintest, slices.Max(levels)/2)
	var tones []int
	for i := 1; i < len(levels)-1; i++ {
		if levels[i] >= floor && levels[i] > levels[i-1] && levels[i] >= levels[i+1] {
			tones = append(tones, lowestTone+i*toneStep)
		}
	}
	return tones
}

// amplitude is Goertzel's filter.
func amplitude(samples []float64, hz int) float64 {
	k := 2 * math.Cos(2*math.Pi*float64(hz)/sampleRate)
	var s1, s2 float64
	for _, sample := range samples {
		s1, s2 = sample+k*s1-s2, s1
	}
	return 2 * math.Sqrt(max(s1*s1+s2*s2-k*s1*s2, 0)) / float64(len(samples))
}

// decodePCMU follows ITU-T G.711.
func decodePCMU(b byte) float64 {
	b = ^b
	magnitude := float64((int(b&0x0f)<<3+0x84)<<(b>>4&7) - 0x84)
	if b&0x80 != 0 {
		return -magnitude
	}
	return magnitude
}

// writeTone fills a frame with PCMU, from a sample on. It is soft enough for several to be mixed.
func writeTone(frame []byte, hz, from int) {
	for i := range frame {
		frame[i] = encodePCMU(int(6000 * math.Sin(2*math.Pi*float64(hz*(from+i))/sampleRate)))
	}
}

func encodePCMU(sample int) byte {
	var sign int
	if sample < 0 {
		sign, sample = 0x80, -sample
	}
	biased := sample + 0x84
	segment := bits.Len(uint(biased)) - 8
	return ^byte(sign | segment<<4 | biased>>(segment+3)&0x0f)
}
