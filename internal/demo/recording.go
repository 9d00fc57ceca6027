package demo

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
)

const (
	sampleName = "sample.wav"
	sampleRate = 8000
)

// sampleRecording is a WAV file of two voices that take turns, in notes.
func sampleRecording() []byte {
	const noteLength = sampleRate * 2 / 5
	var samples []byte
	for _, hz := range []float64{262, 330, 392, 0, 523, 494, 440, 392, 0, 262, 294, 330, 349, 0, 587, 494, 523, 0, 330, 262} {
		for i := range noteLength {
			swell := math.Sin(math.Pi * float64(i) / noteLength)
			samples = binary.LittleEndian.AppendUint16(samples, uint16(int16(6000*swell*math.Sin(2*math.Pi*hz*float64(i)/sampleRate))))
		}
	}
	wav := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(36+len(samples)))
	wav = append(wav, "WAVEfmt "...)
	// The length of this part; PCM in one channel; samples and bytes in a second; 2 bytes of 16 bits each.
	for _, field := range []uint32{16, 1<<16 | 1, sampleRate, 2 * sampleRate, 16<<16 | 2} {
		wav = binary.LittleEndian.AppendUint32(wav, field)
	}
	return append(binary.LittleEndian.AppendUint32(append(wav, "data"...), uint32(len(samples))), samples...)
}

// record stands the sample in for a conversation. A path that was set through the console may lead anywhere, and gets no file.
func (f *Floor) record(path string) {
	if name := filepath.Base(path); filepath.Join(f.recordings, name) == path || name == path {
		_ = os.Link(filepath.Join(f.recordings, sampleName), filepath.Join(f.recordings, name)) // The player says if one is missing.
	}
}
