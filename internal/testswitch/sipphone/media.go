package sipphone

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	sdpType    = "application/sdp"
	rtpHeader  = 12
	frameSize  = 160
	frameTime  = 20 * time.Millisecond
	sampleRate = 8000
	// memory is how much audio a leg keeps: enough to measure a frequency.
	memory = 3 * frameSize
	// quietAfter is when a stream that has stopped counts as silence. It
	// forgives a switch that is briefly starved of CPU.
	quietAfter = 120 * time.Millisecond
	// voiceMark starts every frame that a phone sends, and its leg's number
	// follows. A switch passes PCMU through a bridge unchanged.
	voiceMark = "voice of"
)

var audioPort = regexp.MustCompile(`m=audio (\d+)`)

// media is one leg's RTP stream.
type media struct {
	conn    *net.UDPConn
	voice   uint32
	workers *sync.WaitGroup
	sending sync.Once
	hum     atomic.Int32 // a pitch to send in place of the voice's mark

	mu      sync.Mutex
	recent  [memory]byte
	heardAt time.Time
}

func newMedia(voice uint32, workers *sync.WaitGroup) (*media, error) {
	conn, err := listen()
	if err != nil {
		return nil, err
	}
	m := &media{conn: conn, voice: voice, workers: workers}
	workers.Go(m.receive)
	return m, nil
}

func (m *media) close() { _ = m.conn.Close() }

func (m *media) sdp() string {
	return fmt.Sprintf("v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"+
		"m=audio %d RTP/AVP 0\r\na=rtpmap:0 PCMU/8000\r\na=ptime:20\r\n", m.conn.LocalAddr().(*net.UDPAddr).Port)
}

// sendTo starts talking to the port that an SDP names. Its host is ignored, so
// that audio stays on loopback whatever the switch says.
func (m *media) sendTo(sdp string) {
	port := audioPort.FindStringSubmatch(sdp)
	if port == nil {
		return
	}
	if to, err := netip.ParseAddrPort("127.0.0.1:" + port[1]); err == nil {
		m.sending.Do(func() { m.workers.Go(func() { m.send(to) }) })
	}
}

func (m *media) send(to netip.AddrPort) {
	packet := make([]byte, rtpHeader+frameSize)
	packet[0] = 0x80
	binary.BigEndian.PutUint32(packet[8:], m.voice+1)
	copy(packet[rtpHeader:], binary.BigEndian.AppendUint32([]byte(voiceMark), m.voice))
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	for frame := uint32(1); ; frame++ {
		binary.BigEndian.PutUint16(packet[2:], uint16(frame))
		binary.BigEndian.PutUint32(packet[4:], frame*frameSize)
		if hz := m.hum.Load(); hz != 0 {
			writeTone(packet[rtpHeader:], int(hz), int(frame*frameSize))
		}
		if _, err := m.conn.WriteToUDPAddrPort(packet, to); err != nil {
			return
		}
		<-ticker.C
	}
}

func (m *media) receive() {
	packet := make([]byte, 1500)
	for {
		size, err := m.conn.Read(packet)
		if err != nil {
			return
		}
		if isPCMU := packet[1]&0x7f == 0; !isPCMU || size != rtpHeader+frameSize {
			continue
		}
		m.mu.Lock()
		copy(m.recent[:], m.recent[frameSize:])
		copy(m.recent[memory-frameSize:], packet[rtpHeader:size])
		m.heardAt = time.Now()
		m.mu.Unlock()
	}
}

// listen returns the number of the leg that is speaking, or else -1 and the
// tones being played. Analysis happens only here, so an unwatched leg is cheap.
func (m *media) listen() (voice int, tones []int) {
	m.mu.Lock()
	recent, heardAt := m.recent, m.heardAt
	m.mu.Unlock()
	if time.Since(heardAt) > quietAfter {
		return -1, nil
	}
	if at := bytes.LastIndex(recent[:memory-4], []byte(voiceMark)); at >= 0 {
		return int(binary.BigEndian.Uint32(recent[at+len(voiceMark):])), nil
	}
	// Until the memory has filled, its zeros would decode as a loud click.
	if slices.Max(recent[:frameSize]) == 0 {
		return -1, nil
	}
	return -1, findTones(recent[:])
}
