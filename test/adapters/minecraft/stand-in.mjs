// What flying-squid lacks: answers to clicks in a window, crafting, and eating.
import loadItem from "prismarine-item";
import loadWindows from "prismarine-windows";

/** By what lies in the grid, row by row, with "-" for an empty cell. */
const RECIPES = [
  [/^(- )*oak_log( -)*$/, "oak_planks", 4],
  [/^oak_planks oak_planks oak_planks - stick - - stick -$/, "wooden_pickaxe", 1],
];
const TABLE_WINDOW = 1;
const FINISHED_EATING = 9;

export function addWhatItLacks(server) {
  const { registry } = server;
  const Item = loadItem(registry);
  const windows = loadWindows(registry);

  server.onBlockInteraction("crafting_table", ({ player }) => {
    if (player.crouching) return false;
    const table = windows.createWindow(TABLE_WINDOW, "minecraft:crafting", "Crafting");
    // A table's window has the inventory one slot further on.
    for (let slot = 9; slot < 45; slot++) table.updateSlot(slot + 1, player.inventory.slots[slot]);
    player.table = table;
    const inventoryType = windows.windows["minecraft:crafting"].type;
    player._client.write("open_window", { windowId: TABLE_WINDOW, inventoryType, windowTitle: '{"text":"Crafting"}' });
    sendWindow(player, TABLE_WINDOW, table);
    return true;
  });

  server.on("newPlayer", (player) => {
    const client = player._client;
    client.removeAllListeners("window_click");
    client.on("window_click", (click) => {
      const window = player.table ?? player.inventory;
      const accepted = click.slot !== 0 || craft(window);
      if (accepted) applyQuietly(window, click);
      client.write("transaction", { windowId: click.windowId, action: click.action, accepted });
    });
    client.on("close_window", () => {
      if (!player.table) return;
      for (let slot = 9; slot < 45; slot++) player.inventory.updateSlot(slot, player.table.slots[slot + 1]);
      player.table = undefined;
    });
    client.on("use_item", () => {
      const slot = 36 + player.heldItemSlot;
      const { name, type, count } = player.inventory.slots[slot];
      client.write("entity_status", { entityId: player.id, entityStatus: FINISHED_EATING });
      player.updateFood(Math.min(20, player.food + registry.foodsByName[name].foodPoints));
      player.inventory.updateSlot(slot, count > 1 ? new Item(type, count - 1) : null);
    });
  });

  server.commands.add({
    base: "starve",
    info: "Makes a player hungry",
    usage: "/starve <player>",
    parse: (name) => name,
    action: (name) => server.getPlayer(name).updateFood(10),
  });

  /** Turns the grid into its result, if it holds a recipe. */
  function craft(window) {
    const end = window.type === "minecraft:crafting" ? 10 : 5;
    const grid = window.slots.slice(1, end).map((item) => item?.name ?? "-");
    const [, name, count] = RECIPES.find(([pattern]) => pattern.test(grid.join(" "))) ?? [];
    if (!name) return false;
    window.slots.fill(null, 1, end);
    window.slots[0] = Object.assign(new Item(registry.itemsByName[name].id, count), { slot: 0 });
    return true;
  }

  /** A server sends no slot that the client has foreseen. */
  function applyQuietly(window, click) {
    const listeners = window.listeners("updateSlot");
    window.removeAllListeners("updateSlot");
    window.acceptClick({ ...click, item: window.slots[click.slot] });
    for (const listener of listeners) window.on("updateSlot", listener);
  }

  function sendWindow(player, windowId, { slots }) {
    player._client.write("window_items", { windowId, items: slots.map((item) => Item.toNotch(item)) });
  }
}
