// flying-squid as 1.16.5: a flat world whose grass is at y = 4, in which everybody may run commands.
import squid from "flying-squid";
import defaults from "flying-squid/config/default-settings.json";
import { Vec3 } from "vec3";
import { addWhatItLacks } from "./stand-in.mjs";

const server = squid.createMCServer({
  ...defaults,
  host: "127.0.0.1",
  port: 0,
  version: "1.16.5",
  "online-mode": false,
  "everybody-op": true,
  "view-distance": 3,
  logging: false,
  gameMode: 0,
  worldFolder: undefined,
  kickTimeout: 120_000,
  generation: { name: "superflat", options: {} },
});
server.getSpawnPoint = async () => new Vec3(8.5, 5, 8.5);
// It throws a summoned mob in a random direction.
const { spawnMob } = server;
server.spawnMob = (type, world, position) => spawnMob(type, world, position);

server.on("newPlayer", (player) => {
  // Gold stands for a protected area, where a server drops a request without a word.
  player.on("dug_cancel", ({ block }, cancel) => block.name === "gold_block" && cancel(false));
  // Unlike Mojang's server, it tells everybody but the digger of a block that is broken in creative mode.
  player.on("dug_done", ({ position }) => player.gameMode === 1 && player.sendBlock(position, 0));
  // Its blows do one point of damage and throw the victim far, which would make a fight long.
  player.on("attack_cancel", (blow) => Object.assign(blow, { damage: 10, velocity: new Vec3(0, 0, 0) }));
  // It lists no players to a newcomer, and a client ignores the body of one that is not listed.
  player.on("connected", () => {
    for (const other of server.players.filter((each) => each !== player)) {
      server._sendPlayerList(other);
      other.spawnEntity(player);
      player.spawnEntity(other);
    }
  });
});
addWhatItLacks(server);
server.on("listening", (port) => console.log(`Port ${port}.`));
