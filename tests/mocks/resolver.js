// The cell's name server. It logs each name that it is asked for, and knows none.
'use strict';
const fs = require('node:fs');

const socket = require('node:dgram').createSocket('udp4');

socket.on('message', (packet, from) => {
	const labels = [];

	for (let at = 12; packet[at]; at += 1 + packet[at])
		labels.push(packet.subarray(at + 1, at + 1 + packet[at]));
	fs.appendFileSync(`${process.env.MOCK}.log`, `${labels.join('.')}\n`);
	packet.writeUInt16BE(0x8183, 2);
	socket.send(packet, from.port, from.address);
});
socket.bind(53, '127.0.0.1', () => console.log('dns://127.0.0.1:53'));
