[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Arbridge.Tests")]
