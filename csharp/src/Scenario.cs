using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace Laige
{
    /// <summary>
    /// Makes a program of a game's rules, which Laige's tools can drive: to compare two runs, to replay a box, or for the sync test.
    /// Make it before anything is printed. From then on, stdout has only the hashes.
    /// </summary>
    public sealed class Scenario : Recorder
    {
        // The fields keep the delegates from being collected.
        static readonly Native.Save SaveFunction = Save;
        static readonly Native.Load LoadFunction = Load;
        static readonly Native.Take TakeFunction = Take;
        static readonly Native.Restore RestoreFunction = Restore;

        readonly IntPtr run = Native.Zeros(Native.laige_run_size());
        Func<byte[]> save;
        Action<byte[]> load;
        Func<object> take;
        Action<object> restore;

        /// <summary>Starts a run of some ticks, unless the program's arguments say otherwise.</summary>
        public Scenario(string[] args, ulong ticks)
        {
            IntPtr[] argv = args.Prepend(AppDomain.CurrentDomain.FriendlyName).Select(arg => new IntPtr(Native.Name(arg))).ToArray();
            Native.laige_open(run, argv.Length, argv, ticks, VisitFunction, Context);
        }

        /// <summary>Is the seed to set the match up with: that of --seed, of a log or of a box.</summary>
        public ulong Seed => Native.laige_run_seed(run);

        /// <summary>Is the number of the tick to run.</summary>
        public ulong Tick => Native.laige_run_tick(run);

        /// <summary>Is the input of the tick to run.</summary>
        public byte[] Input { get; private set; } = new byte[0];

        /// <summary>Gives the run its state, with the options that the game's box has. Call it before the first <see cref="Next"/>.</summary>
        public void Track(object state, Options options = null) => Follow(state, options ?? new Options());

        /// <summary>Gives the game's own save and load, for the sync test and for the box of a player who joined late.</summary>
        public void Saves(Func<byte[]> save, Action<byte[]> load)
        {
            this.save = save;
            this.load = load;
            Native.laige_saves(run, SaveFunction, LoadFunction, Context);
        }

        /// <summary>Gives the game's own snapshots, which have to live only in this process. The sync test then checks its rollbacks.</summary>
        public void Snapshots<T>(Func<T> take, Action<T> restore)
        {
            this.take = () => take();
            this.restore = snapshot => restore((T)snapshot);
            Native.laige_snapshots(run, TakeFunction, RestoreFunction, Context);
        }

        /// <summary>Ends a tick, or the set-up, and reports whether to run another. A bot's input becomes <see cref="Input"/>, unless a check or a log gives other input.</summary>
        public bool Next(byte[] botInput = null)
        {
            bool hasNext = Native.laige_next_with(run, botInput, (UIntPtr)(botInput?.Length ?? 0)) != 0;
            IntPtr input = Native.laige_run_input(run, out UIntPtr size);
            Input = Copy(input, size);
            return hasNext;
        }

        /// <inheritdoc/>
        public override void Step(string name) => Native.laige_step(run, new IntPtr(Native.Name(name)));

        /// <summary>Ends the run, and returns the program's exit code.</summary>
        public int Close() => Native.laige_close(run);

        // A check must not go on with half a state.
        internal override void Fail(Exception exception)
        {
            Console.Error.WriteLine("laige: " + (exception is StateException ? exception.Message : exception.ToString()));
            Environment.Exit(2);
        }

        static byte[] Copy(IntPtr from, UIntPtr size)
        {
            var bytes = new byte[size.ToUInt32()];
            if (bytes.Length > 0)
            {
                Marshal.Copy(from, bytes, 0, bytes.Length);
            }
            return bytes;
        }

        static T Guard<T>(IntPtr context, Func<Scenario, T> work)
        {
            var scenario = (Scenario)Of(context);
            try
            {
                return work(scenario);
            }
            catch (Exception exception)
            {
                scenario.Fail(exception);
                throw;
            }
        }

        [MonoPInvokeCallback(typeof(Native.Save))]
        static UIntPtr Save(IntPtr context, IntPtr to, UIntPtr room) => Guard(context, scenario =>
        {
            byte[] bytes = scenario.save();
            if (bytes.Length > 0 && (ulong)bytes.Length <= room.ToUInt64())
            {
                Marshal.Copy(bytes, 0, to, bytes.Length);
            }
            return (UIntPtr)bytes.Length;
        });

        [MonoPInvokeCallback(typeof(Native.Load))]
        static byte Load(IntPtr context, IntPtr from, UIntPtr size) => Guard(context, scenario =>
        {
            scenario.load(Copy(from, size));
            return (byte)1;
        });

        [MonoPInvokeCallback(typeof(Native.Take))]
        static IntPtr Take(IntPtr context, IntPtr old) => Guard(context, scenario =>
        {
            GCHandle handle = old == IntPtr.Zero ? GCHandle.Alloc(null) : GCHandle.FromIntPtr(old);
            handle.Target = scenario.take();
            return GCHandle.ToIntPtr(handle);
        });

        [MonoPInvokeCallback(typeof(Native.Restore))]
        static void Restore(IntPtr context, IntPtr snapshot) => Guard(context, scenario =>
        {
            scenario.restore(GCHandle.FromIntPtr(snapshot).Target);
            return true;
        });
    }
}
