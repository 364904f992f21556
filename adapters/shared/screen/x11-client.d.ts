// The package has no types. These are the parts of it that are in use.
declare module "x11" {
  export type Callback<Result> = (error: Error | null, result: Result) => unknown;

  export interface XTest {
    FakeInput(type: number, button: number, time: number, root: number, x: number, y: number): void;
  }

  export interface Resources {
    QueryClientIds(specs: { client: number; mask: number }[], done: Callback<{ value: number[] }[]>): void;
  }

  export interface Client extends NodeJS.EventEmitter {
    require(name: "xtest", done: Callback<XTest>): void;
    require(name: "res", done: Callback<Resources>): void;
    GrabServer(): void;
    UngrabServer(): void;
    GetInputFocus(done: Callback<unknown>): void;
    InternAtom(onlyIfExists: boolean, name: string, done: Callback<number>): void;
    QueryTree(window: number, done: Callback<{ parent: number; children: number[] }>): void;
    GetWindowAttributes(window: number, done: Callback<{ klass: number; mapState: number }>): void;
    GetGeometry(window: number, done: Callback<{ width: number; height: number }>): void;
    TranslateCoordinates(
      from: number,
      to: number,
      x: number,
      y: number,
      done: Callback<{ child: number; destX: number; destY: number }>,
    ): void;
    GetProperty(
      deletes: 0,
      window: number,
      name: number,
      type: 0,
      offset: number,
      length: number,
      done: Callback<{ data: Buffer }>,
    ): void;
    GetImage(
      format: number,
      window: number,
      x: number,
      y: number,
      width: number,
      height: number,
      planes: number,
      done: Callback<{ depth: number; data: Buffer }>,
    ): void;
    GrabPointer(
      window: number,
      ownerEvents: 0,
      mask: 0,
      pointerMode: 1,
      keyboardMode: 1,
      confineTo: 0,
      cursor: 0,
      time: 0,
      done: Callback<number>,
    ): void;
    UngrabPointer(time: 0): void;
    SendClientMessage(to: number, about: number, type: number, format: 32, data: number[]): void;
  }

  export interface Display {
    client: Client;
    screen: { root: number }[];
  }

  export function createClient(options: { shm: false }, done: Callback<Display>): Client;
}
