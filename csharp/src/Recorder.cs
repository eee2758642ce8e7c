using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Laige
{
    /// <summary>
    /// What a game's rules talk to: a <see cref="BlackBox"/> when it is shipped, and a <see cref="Scenario"/> under a check.
    /// Use it from one thread at a time.
    /// </summary>
    public abstract class Recorder : IDisposable
    {
        // The field keeps the delegate from being collected.
        internal static readonly Native.Visit VisitFunction = Visit;

        readonly Walk walk = new Walk();
        Plan<object> plan;
        object state;
        GCHandle self;
        IntPtr marks;

        // Most marks come from the same file as the one before.
        string latestFile;
        IntPtr latestFileName;

        internal Recorder() => self = GCHandle.Alloc(this);

        internal IntPtr Context => GCHandle.ToIntPtr(self);

        /// <summary>Marks the end of one step of the tick, such as a system, so that a report can name it. It is optional, and costs one visit.</summary>
        public abstract void Step(string name);

        /// <summary>
        /// Comes with each draw from the game's generator, so that a report can give the line of a draw that only one player made.
        /// Let the generator take its own caller's file and line in the same way, and pass those on.
        /// </summary>
        public void Mark([CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
        {
            if (marks == IntPtr.Zero || file == null)
            {
                return;
            }
            if (!ReferenceEquals(file, latestFile))
            {
                latestFile = file;
                latestFileName = new IntPtr(Native.Name(file));
            }
            Native.laige_mark(marks, latestFileName, line);
        }

        /// <summary>Frees the native memory. Later calls do nothing.</summary>
        public virtual void Dispose()
        {
            Marshal.FreeHGlobal(marks);
            marks = IntPtr.Zero;
            if (self.IsAllocated)
            {
                self.Free();
            }
        }

        internal static Recorder Of(IntPtr context) => (Recorder)GCHandle.FromIntPtr(context).Target;

        internal void Follow(object newState, Options options)
        {
            plan = new Planner(options).PlanOfState(newState ?? throw new StateException("the state is null"));
            state = newState;
            if (marks == IntPtr.Zero)
            {
                marks = Native.Zeros(Native.laige_marks_size());
            }
        }

        /// <summary>Takes an exception that must not pass through native code.</summary>
        internal abstract void Fail(Exception exception);

        [MonoPInvokeCallback(typeof(Native.Visit))]
        static void Visit(IntPtr visitor, IntPtr context)
        {
            Recorder recorder = Of(context);
            try
            {
                recorder.walk.Run(visitor, recorder.plan ?? throw new StateException("call Scenario.Track before the first Next"), recorder.state);
                Native.laige_visit_marks(visitor, recorder.marks);
            }
            catch (Exception exception)
            {
                // The file goes to the developer, and a stack might tell of the player's folders.
                Native.laige_give_up(visitor, new IntPtr(Native.Name(exception is StateException ? exception.Message : "a getter has thrown " + exception.GetType().Name)));
                recorder.Fail(exception);
            }
        }
    }
}
