// Runs before anything else, so it imports nothing and keeps to syntax that an old Node can parse.
const [major, minor] = process.versions.node.split('.').map(Number);

function refuse(message) {
  console.error(message);
  process.exit(1);
}

if (major < 20 || (major === 20 && minor < 19)) {
  refuse(`Fillgate needs Node 20.19 or later, and this is ${process.versions.node}. Get one from https://nodejs.org.`);
}
if (process.platform === 'win32') {
  refuse(
    'The gateway does not run on native Windows: use WSL or Docker.\n' +
      'To run a terminal host here: npm install, then node dist/cli/main.js host',
  );
}
